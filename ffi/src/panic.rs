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
