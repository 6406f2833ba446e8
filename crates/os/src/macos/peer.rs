//! Who is at the other end of a local socket.

use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;

/// The process at the other end, if it is one that we can see.
pub fn peer_pid(stream: &UnixStream) -> Option<u32> {
    let mut peer: libc::pid_t = 0;
    let mut length = size_of_val(&peer) as libc::socklen_t;
    // SAFETY: the descriptor is open, and the pointer and the length describe `peer`.
    let status = unsafe {
        libc::getsockopt(
            stream.as_raw_fd(),
            libc::SOL_LOCAL,
            libc::LOCAL_PEERPID,
            (&raw mut peer).cast(),
            &mut length,
        )
    };
    u32::try_from(peer).ok().filter(|&pid| status == 0 && pid != 0)
}
