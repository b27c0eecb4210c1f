//! Bytes that are handed out in order, and taken back when a scope ends.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::cell::Cell;
#[cfg(feature = "alloc")]
use core::cell::RefCell;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

/// The unit of buffers that we make ourselves, aligned for any usual record.
type Word = MaybeUninit<u128>;

pub struct Arena<'bytes> {
    top: Cell<Top>,
    /// The most that was held when any scope ended.
    most: Cell<usize>,
    /// How many scopes are open. Only tapes of the innermost may take bytes.
    depth: Cell<usize>,
    has_run_out: Cell<bool>,
    /// What a pullback has delivered. With room for either float, a target without `f64` arithmetic converts nothing.
    pub(super) result: Cell<(f32, f64)>,
    /// What it has taken from the heap, or `None` if it may not.
    #[cfg(feature = "alloc")]
    blocks: Option<RefCell<Vec<Vec<Word>>>>,
    bytes: PhantomData<&'bytes mut [Word]>,
}

/// The block that is being handed out: `start..cursor` is taken and `cursor..end` is free.
#[derive(Clone, Copy)]
pub(super) struct Top {
    start: *mut u8,
    cursor: *mut u8,
    end: *mut u8,
    /// The bytes held in earlier blocks, and the padding that another buffer might have needed.
    earlier: usize,
    #[cfg(feature = "alloc")]
    blocks_used: usize,
}

impl<'bytes> Arena<'bytes> {
    /// An arena that goes on to the heap, if there is one, when `first` is full.
    #[inline]
    pub(crate) fn growing(first: &'bytes mut [Word]) -> Self {
        Self {
            #[cfg(feature = "alloc")]
            blocks: Some(RefCell::default()),
            ..Self::over(first.as_mut_ptr().cast(), size_of_val(first))
        }
    }

    /// Runs `work` with an arena that has only `bytes`.
    #[inline]
    pub(crate) fn within<R>(bytes: &mut [u8], work: impl FnOnce(&Arena<'_>) -> R) -> R {
        /// Records have padding, which must not be left where safe code can read it as `u8`s.
        struct Scrubbed<'bytes>(Arena<'bytes>);
        impl Drop for Scrubbed<'_> {
            #[inline]
            fn drop(&mut self) {
                let Top { start, end, .. } = self.0.top.get();
                // SAFETY: this arena has one block, and has handed out at most the first `high_water` bytes of it.
                unsafe { start.write_bytes(0, self.0.high_water().min(end.addr() - start.addr())) }
            }
        }
        work(&Scrubbed(Arena::over(bytes.as_mut_ptr(), bytes.len())).0)
    }

    #[inline]
    fn over(start: *mut u8, len: usize) -> Self {
        let top = Top {
            start,
            cursor: start,
            end: start.wrapping_add(len),
            earlier: 0,
            #[cfg(feature = "alloc")]
            blocks_used: 0,
        };
        Self {
            top: Cell::new(top),
            most: Cell::new(0),
            depth: Cell::new(0),
            has_run_out: Cell::new(false),
            result: Cell::default(),
            #[cfg(feature = "alloc")]
            blocks: None,
            bytes: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn high_water(&self) -> usize {
        self.most.get().max(self.top.get().held())
    }

    #[inline]
    pub(crate) fn has_run_out(&self) -> bool {
        self.has_run_out.get()
    }

    /// Opens a scope. Returns its depth, and what to [`close`](Self::close) it with.
    #[inline]
    pub(super) fn open(&self) -> (usize, Top) {
        self.depth.set(self.depth.get() + 1);
        (self.depth.get(), self.top.get())
    }

    /// Takes back all that was handed out at `depth`.
    ///
    /// # Safety
    /// Both arguments come from one call of [`open`](Self::open), and nothing handed out at `depth` is used again.
    #[inline]
    pub(super) unsafe fn close(&self, depth: usize, top: Top) {
        if self.depth.get() == depth {
            self.most.set(self.high_water());
            self.top.set(top);
            self.depth.set(depth - 1);
        }
    }

    /// Hands out the `len` bytes from `end` on, if they are the next free ones.
    #[inline(always)]
    pub(super) fn extend(&self, depth: usize, end: *mut u8, len: usize) -> bool {
        let top = self.top.get();
        let fits = self.depth.get() == depth && top.cursor == end && len <= top.free();
        if fits {
            self.top.set(Top { cursor: top.cursor.wrapping_add(len), ..top });
        }
        fits
    }

    /// Hands out `len` bytes at a multiple of `align`, and the `header` bytes before them. `len` is not zero.
    #[inline]
    pub(super) fn take(&self, depth: usize, header: usize, len: usize, align: usize) -> Option<NonNull<u8>> {
        assert!(self.depth.get() == depth, "a tape grows only while its scope is the innermost");
        let place = |top: Top| {
            let offset = header + (top.cursor.addr().wrapping_add(header).wrapping_neg() & (align - 1));
            let size = offset.checked_add(len).filter(|size| *size <= top.free() && !self.has_run_out())?;
            // A buffer that starts elsewhere may need more padding for a vector than this one does.
            let slack = if align > size_of::<Word>() { align } else { 0 };
            self.top.set(Top { cursor: top.cursor.wrapping_add(size), earlier: top.earlier + slack, ..top });
            NonNull::new(top.cursor.wrapping_add(offset))
        };
        let taken =
            place(self.top.get()).or_else(|| place(self.next_block(len.saturating_add(header + align), align)?));
        self.has_run_out.set(taken.is_none());
        taken
    }

    #[cfg(feature = "alloc")]
    #[cold]
    fn next_block(&self, len: usize, align: usize) -> Option<Top> {
        let (top, mut blocks) = (self.top.get(), self.blocks.as_ref()?.borrow_mut());
        let words = len.div_ceil(size_of::<Word>());
        if blocks.get(top.blocks_used).is_none_or(|spare| spare.capacity() < words) {
            blocks.truncate(top.blocks_used);
            blocks.push(Vec::with_capacity(block_size(top.held(), len).div_ceil(size_of::<Word>())));
        }
        let block = &mut blocks[top.blocks_used];
        let (start, len) = (block.as_mut_ptr().cast::<u8>(), block.capacity() * size_of::<Word>());
        // In one block, the padding at this point might have been as much as `align`.
        let earlier = if top.held() == 0 { 0 } else { top.held() + align };
        Some(Top { start, cursor: start, end: start.wrapping_add(len), earlier, blocks_used: top.blocks_used + 1 })
    }

    #[cfg(not(feature = "alloc"))]
    #[allow(clippy::unused_self)]
    fn next_block(&self, _: usize, _: usize) -> Option<Top> {
        None
    }
}

/// The bytes of a new block, of which `len` are needed at once. A run that outweighs all that is `held` gets no spare.
///
/// Otherwise the total goes up a fixed ladder with two rungs to each factor of ten, so that the spare room is the same
/// share at every scale. The last block is then most of the total, which is what makes `malloc` keep its pages.
#[cfg(feature = "alloc")]
fn block_size(held: usize, len: usize) -> usize {
    const SMALLEST: usize = 1 << 14;
    if len > held {
        return len.max(SMALLEST);
    }
    let mut rungs = core::iter::successors(Some(SMALLEST), |rung| (rung / 1000).checked_mul(3162));
    rungs.find(|rung| rung.saturating_sub(held) >= len).map_or(len, |rung| rung - held)
}

impl Top {
    #[inline(always)]
    fn free(self) -> usize {
        self.end.addr() - self.cursor.addr()
    }

    #[inline(always)]
    fn held(self) -> usize {
        self.earlier + (self.cursor.addr() - self.start.addr())
    }
}

/// What `vjp` fills before it turns to the heap, in units of 16 bytes. Without a heap, each tape brings its own.
pub struct StackSpace<const WORDS: usize> {
    #[cfg(feature = "alloc")]
    words: [Word; WORDS],
    #[cfg(not(feature = "alloc"))]
    words: [Word; 0],
}

#[inline(always)]
pub fn stack_space<const WORDS: usize>() -> StackSpace<WORDS> {
    StackSpace { words: [Word::uninit(); _] }
}

impl<const WORDS: usize> StackSpace<WORDS> {
    #[inline(always)]
    pub fn arena(&mut self) -> Arena<'_> {
        Arena::growing(&mut self.words)
    }
}
