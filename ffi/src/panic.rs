//! What stands in for std's panic handler.

#[cfg(feature = "panic-proof")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        /// Defined nowhere, so the link fails unless this handler is dead code.
        safe fn chunkfold_panic_path_exists() -> !;
    }
    chunkfold_panic_path_exists()
}

/// Shows that the proof can fail.
#[cfg(planted_panic)]
#[unsafe(no_mangle)]
extern "C" fn chunkfold_planted(at: usize) -> u8 {
    [1, 2, 3][at]
}

#[cfg(all(not(feature = "panic-proof"), any(unix, windows)))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    #[cfg_attr(unix, link(name = "c"))]
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}

#[cfg(not(any(feature = "panic-proof", unix, windows)))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

// Rust puts its own copies of some libm and libgcc routines in every archive, and they name this
// symbol of std's. Without it, a C program that calls `fmod` would not link. Nothing unwinds
// through them, and being weak it yields to the real one in any other Rust archive.
#[cfg(target_os = "linux")]
core::arch::global_asm!(".weak rust_eh_personality", ".set rust_eh_personality, 0");
