/* Less than the emulated board has, and as much as a small Cortex-M4F. */
MEMORY {
    FLASH : ORIGIN = 0x00000000, LENGTH = 128K
    RAM   : ORIGIN = 0x20000000, LENGTH = 64K
}
