//! The side effects that generated programs have, and the record of them.

use std::cell::RefCell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A place in the program, and an integer that it saw.
    Note(usize, usize),
    /// A place in the program, and the bits of a float that it saw.
    Float(usize, u64),
    Made(usize),
    Dropped(usize),
}

thread_local!(static EVENTS: RefCell<Vec<Event>> = const { RefCell::new(Vec::new()) });

fn record(event: Event) {
    EVENTS.with_borrow_mut(|events| events.push(event));
}

/// The events since the last call.
pub fn take() -> Vec<Event> {
    EVENTS.take()
}

pub fn note(place: usize, value: usize) -> usize {
    record(Event::Note(place, value));
    value
}

pub fn test(place: usize, value: bool) -> bool {
    note(place, value.into());
    value
}

/// Gives the cursor's old value.
pub fn advance(place: usize, cursor: &mut usize) -> usize {
    *cursor += 1;
    note(place, *cursor - 1)
}

pub fn show(place: usize, value: impl Into<f64>) {
    // The signs of zeros and NaNs that `max` and arithmetic give are unspecified.
    let value = value.into() + 0.0;
    record(Event::Float(place, if value.is_nan() { f64::NAN } else { value }.to_bits()));
}

/// A value whose making and dropping are events.
pub struct Guard(usize);

pub fn guard(place: usize) -> Guard {
    record(Event::Made(place));
    Guard(place)
}

impl Guard {
    /// From 1 to 3.
    pub fn level(&self) -> usize {
        note(self.0, 1 + self.0 % 3)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        record(Event::Dropped(self.0));
    }
}

/// Floats count only where the two runs must round alike.
pub fn first_difference(found: &[Event], expected: &[Event], is_exact: bool) -> Option<String> {
    let comparable = |event: &Event| match *event {
        Event::Float(place, _) if !is_exact => Event::Float(place, 0),
        event => event,
    };
    let at = |events: &[Event], i: usize| events.get(i).map(comparable);
    let i = (0..found.len().max(expected.len())).find(|&i| at(found, i) != at(expected, i))?;
    Some(format!("event {i} is {:?}, not {:?}", found.get(i), expected.get(i)))
}
