//! Whether this user has WSL.

/// Elsewhere a program named `wsl` is something else, and on a Windows without WSL it may wait for
/// a key. `DESKIMP_TEST_WSL` stands for it in tests.
pub fn has_distributions() -> bool {
    #[cfg(windows)]
    if windows_registry::CURRENT_USER
        .open(r"Software\Microsoft\Windows\CurrentVersion\Lxss")
        .is_ok()
    {
        return true;
    }
    std::env::var_os("DESKIMP_TEST_WSL").is_some()
}
