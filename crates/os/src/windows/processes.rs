//! Other processes, as Windows shows them.

use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};
use std::{io, ptr};

use windows_sys::Wdk::System::Threading::{NtQueryInformationProcess, ProcessBasicInformation};
use windows_sys::Win32::Foundation::{FILETIME, LocalFree, WAIT_TIMEOUT};
use windows_sys::Win32::System::Diagnostics::Debug::ReadProcessMemory;
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::Threading::{
    GetProcessTimes, OpenProcess, PROCESS_BASIC_INFORMATION, PROCESS_QUERY_LIMITED_INFORMATION,
    PROCESS_SYNCHRONIZE, PROCESS_VM_READ, QueryFullProcessImageNameW, WaitForSingleObject,
};
use windows_sys::Win32::UI::Shell::CommandLineToArgvW;

use super::{check, own, read_wide, wide};
use crate::processes::short_name;

const WORD: usize = size_of::<usize>();
/// Where the PEB points to the process's parameters, and where three things are in those.
const PARAMETERS: usize = 4 * WORD;
const WORKING_FOLDER: usize = 16 + 5 * WORD;
const COMMAND_LINE: usize = 16 + 12 * WORD;
const ENVIRONMENT: usize = 16 + 14 * WORD;
const PAGE: usize = 4096;
const MAX_ENVIRONMENT_UNITS: usize = 1 << 20;
const MAX_ANCESTORS: usize = 32;
const SERVICES: [&str; 4] = ["svchost", "taskeng", "services", "wininit"];
const SCRIPT_HOSTS: [&str; 9] =
    ["cmd", "powershell", "pwsh", "bash", "node", "bun", "python", "pythonw", "py"];
/// From 1601, where the system's clock begins, to 1970.
const BEFORE_UNIX: Duration = Duration::from_secs(11_644_473_600);

/// When the process started, in tenths of a microsecond since 1601.
pub fn start_time(pid: u32) -> Option<u64> {
    let process = open(pid, PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SYNCHRONIZE).ok()?;
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    let handle = process.as_raw_handle();
    // SAFETY: the handle is open, and the four times outlive the call.
    let is_running = unsafe {
        GetProcessTimes(handle, &mut start, &mut end, &mut kernel, &mut user) != 0
            && WaitForSingleObject(handle, 0) == WAIT_TIMEOUT
    };
    is_running.then(|| u64::from(start.dwHighDateTime) << 32 | u64::from(start.dwLowDateTime))
}

pub fn started(pid: u32) -> Option<SystemTime> {
    let since_1601 = Duration::from_micros(start_time(pid)? / 10);
    SystemTime::UNIX_EPOCH.checked_add(since_1601.checked_sub(BEFORE_UNIX)?)
}

pub fn parent(pid: u32) -> Option<u32> {
    let process = open(pid, PROCESS_QUERY_LIMITED_INFORMATION).ok()?;
    let parent = basic_info(&process)?.InheritedFromUniqueProcessId as u32;
    // An orphan keeps its parent's pid, which may since have gone to a younger process.
    let is_older = start_time(parent)? <= start_time(pid)?;
    // Stop at Explorer. It starts everything, and its windows never show an agent.
    (is_older && name(parent)? != "explorer").then_some(parent)
}

/// Every console program has a console, so this says whether a service, such as the Task Scheduler,
/// did not start it. `None` if it has gone.
pub fn has_terminal(pid: u32) -> Option<bool> {
    start_time(pid)?;
    let mut topmost = pid;
    for ancestor in std::iter::successors(parent(pid), |&pid| parent(pid)).take(MAX_ANCESTORS) {
        if is_graphical(ancestor) {
            return Some(true);
        }
        topmost = ancestor;
    }
    // Unlike `parent`, this needs no right to open the service's process.
    let info = basic_info(&open(topmost, PROCESS_QUERY_LIMITED_INFORMATION).ok()?)?;
    let services = named(|name| SERVICES.contains(&name));
    Some(
        ![topmost, info.InheritedFromUniqueProcessId as u32].iter().any(|it| services.contains(it)),
    )
}

/// Whether the process is anything but a service, a shell or a script's runtime.
pub fn is_graphical(pid: u32) -> bool {
    name(pid).is_some_and(|name| !SERVICES.contains(&&*name) && !SCRIPT_HOSTS.contains(&&*name))
}

pub fn working_folder(pid: u32) -> Option<PathBuf> {
    parameter(pid, WORKING_FOLDER).map(PathBuf::from)
}

pub fn arguments(pid: u32) -> Vec<String> {
    // Given an empty line, the system would answer with our own path.
    let Some(line) = parameter(pid, COMMAND_LINE).filter(|line| !line.is_empty()) else {
        return Vec::new();
    };
    let mut count = 0;
    // SAFETY: the line ends in a zero. The list is null and `count` untouched, or it holds that
    // many strings, which are copied before it is freed.
    unsafe {
        let list = CommandLineToArgvW(wide(line).as_ptr(), &mut count);
        let arguments = (0..count as usize).map(|index| read_wide(*list.add(index))).collect();
        LocalFree(list.cast());
        arguments
    }
}

pub fn environment(pid: u32) -> Vec<String> {
    let block = ProcessMemory::open(pid).and_then(|memory| memory.environment());
    let text = String::from_utf16_lossy(&block.unwrap_or_default());
    text.split('\0').take_while(|entry| !entry.is_empty()).map(str::to_owned).collect()
}

pub fn named(test: impl Fn(&str) -> bool) -> Vec<u32> {
    let mut pids = Vec::new();
    let mut entry =
        PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..Default::default() };
    // SAFETY: the snapshot's handle is new, `entry` states its size, and its name ends in a zero.
    unsafe {
        let Ok(snapshot) = own(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0)) else {
            return pids;
        };
        let mut found = Process32FirstW(snapshot.as_raw_handle(), &mut entry);
        while found != 0 {
            if test(&short_name(&read_wide(entry.szExeFile.as_ptr()))) {
                pids.push(entry.th32ProcessID);
            }
            found = Process32NextW(snapshot.as_raw_handle(), &mut entry);
        }
    }
    pids
}

pub(super) fn open(pid: u32, access: u32) -> io::Result<OwnedHandle> {
    // SAFETY: the call takes integers only, and the handle is new.
    unsafe { own(OpenProcess(access, 0, pid)) }
}

fn name(pid: u32) -> Option<String> {
    Some(short_name(&program(pid)?.to_string_lossy()))
}

pub fn program(pid: u32) -> Option<PathBuf> {
    let process = open(pid, PROCESS_QUERY_LIMITED_INFORMATION).ok()?;
    let mut path = [0; 2048];
    let mut length = path.len() as u32;
    // SAFETY: the pointer and the length describe `path`.
    check(unsafe {
        QueryFullProcessImageNameW(process.as_raw_handle(), 0, path.as_mut_ptr(), &mut length)
    })
    .ok()?;
    Some(OsString::from_wide(&path[..length as usize]).into())
}

fn basic_info(process: &OwnedHandle) -> Option<PROCESS_BASIC_INFORMATION> {
    let mut basic_info = PROCESS_BASIC_INFORMATION::default();
    // SAFETY: the pointer and the size describe `basic_info`.
    let status = unsafe {
        NtQueryInformationProcess(
            process.as_raw_handle(),
            ProcessBasicInformation,
            (&raw mut basic_info).cast(),
            size_of_val(&basic_info) as u32,
            ptr::null_mut(),
        )
    };
    (status >= 0).then_some(basic_info)
}

fn parameter(pid: u32, offset: usize) -> Option<OsString> {
    ProcessMemory::open(pid)?.string(offset)
}

/// Another process's memory, the only place that has its folder and its environment.
struct ProcessMemory(OwnedHandle);

impl ProcessMemory {
    fn open(pid: u32) -> Option<Self> {
        open(pid, PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ).ok().map(Self)
    }

    /// Reads a `UNICODE_STRING` among the process's parameters.
    fn string(&self, offset: usize) -> Option<OsString> {
        let string = self.parameter_address(offset)?;
        let length = usize::from(self.word(string)? as u16);
        Some(OsString::from_wide(&self.units(self.word(string + WORD)?, length)?))
    }

    /// Reads the entries, which end with an empty one. The page after that may not be readable.
    fn environment(&self) -> Option<Vec<u16>> {
        let mut address = self.word(self.parameter_address(ENVIRONMENT)?)?;
        let mut block = Vec::new();
        while block.len() < MAX_ENVIRONMENT_UNITS {
            let (length, searched) = (PAGE - address % PAGE, block.len().saturating_sub(1));
            block.extend(self.units(address, length)?);
            if block[searched..].windows(2).any(|pair| pair == [0, 0]) {
                return Some(block);
            }
            address += length;
        }
        None
    }

    fn parameter_address(&self, offset: usize) -> Option<usize> {
        self.word(basic_info(&self.0)?.PebBaseAddress.addr() + PARAMETERS)?.checked_add(offset)
    }

    fn word(&self, address: usize) -> Option<usize> {
        Some(usize::from_ne_bytes(self.bytes(address, WORD)?.try_into().ok()?))
    }

    /// Reads `length` bytes of UTF-16.
    fn units(&self, address: usize, length: usize) -> Option<Vec<u16>> {
        let bytes = self.bytes(address, length)?;
        Some(bytes.as_chunks().0.iter().copied().map(u16::from_ne_bytes).collect())
    }

    fn bytes(&self, address: usize, length: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0u8; length];
        let (from, to) = (ptr::without_provenance(address), bytes.as_mut_ptr().cast());
        // SAFETY: `bytes` has that length, and the system checks the other process's address.
        let read =
            unsafe { ReadProcessMemory(self.0.as_raw_handle(), from, to, length, ptr::null_mut()) };
        (read != 0).then_some(bytes)
    }
}
