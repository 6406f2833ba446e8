//! Playing a sound. `winmm.dll` is loaded on demand, so that the resident pet never has it.

use std::mem::transmute;
use std::ptr::null_mut;

use anyhow::{Context, ensure};
use deskimp_core::alerts::Sound;
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use windows_sys::Win32::Foundation::HMODULE;
use windows_sys::Win32::Media::Audio::{SND_MEMORY, SND_NODEFAULT, SND_SYNC, SND_SYSTEM};
use windows_sys::Win32::System::LibraryLoader::{
    GetProcAddress, LOAD_LIBRARY_SEARCH_SYSTEM32, LoadLibraryExW,
};
use windows_sys::core::BOOL;
use windows_sys::w;

type AnyFunction = unsafe extern "system" fn() -> isize;
type PlaySound = unsafe extern "system" fn(*const u8, HMODULE, u32) -> BOOL;
type CountOutputs = unsafe extern "system" fn() -> u32;

/// Plays a sound, and returns once it has ended.
pub fn play_sound(sound: Sound) -> anyhow::Result<()> {
    let (play, wav) = (winmm(c"PlaySoundW")?, sound.wav());
    let flags = SND_MEMORY | SND_SYNC | SND_NODEFAULT | SND_SYSTEM;
    // SAFETY: That is the function's type. With these flags it reads a WAV file from memory, and
    // has finished with it when it returns.
    let result =
        unsafe { transmute::<AnyFunction, PlaySound>(play)(wav.as_ptr(), null_mut(), flags) };
    ensure!(result != 0, "Windows has no sound output");
    Ok(())
}

/// `doctor`'s line for sound.
pub fn check_sound() -> Diagnostic {
    // SAFETY: That is the function's type.
    let count = |function| unsafe { transmute::<AnyFunction, CountOutputs>(function)() };
    match winmm(c"waveOutGetNumDevs").map_or(0, count) {
        0 => Diagnostic::limited(Topic::Sound, "alerts are silent: Windows has no sound output"),
        _ => Diagnostic::ok(Topic::Sound, "played at the volume of system sounds"),
    }
}

fn winmm(function: &std::ffi::CStr) -> anyhow::Result<AnyFunction> {
    // SAFETY: The name ends in nul, and the library is the system's own.
    let library =
        unsafe { LoadLibraryExW(w!("winmm.dll"), null_mut(), LOAD_LIBRARY_SEARCH_SYSTEM32) };
    ensure!(!library.is_null(), "this Windows has no winmm.dll");
    // SAFETY: The library is never unloaded, and the name ends in nul.
    unsafe { GetProcAddress(library, function.as_ptr().cast()) }.context("winmm.dll is incomplete")
}
