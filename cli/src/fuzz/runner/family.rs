//! Every process that an adapter starts.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use rustix::process::{self, Pid, Signal, WaitOptions};

use super::pause::PAUSE;

/// How long to go on trying, as a process that changed its user cannot be killed.
const KILLING_TIME: Duration = Duration::from_secs(5);

/// The adapter's process group, and on Linux also its descendants that left the group.
/// Dropping it kills them.
pub struct Family {
    group: Pid,
}

impl Family {
    /// The adapter must be this process's only child.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        // Orphans then become children of this process, and so cannot get away.
        #[cfg(target_os = "linux")]
        process::set_child_subreaper(Some(process::getpid()))?;
        let child = command.process_group(0).spawn()?;
        let group = Pid::from_child(&child);
        Ok((child, Self { group }))
    }

    pub fn is_gone_within(&self, patience: Duration) -> bool {
        self.repeat_until_gone(patience, || ())
    }

    fn repeat_until_gone(&self, patience: Duration, action: impl Fn()) -> bool {
        let start = Instant::now();
        while has_living_child() || process::test_kill_process_group(self.group).is_ok() {
            if start.elapsed() > patience {
                return false;
            }
            action();
            thread::sleep(PAUSE);
        }
        true
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.repeat_until_gone(KILLING_TIME, || {
            // An error means that the process has just gone.
            let _ = process::kill_process_group(self.group, Signal::KILL);
            children().for_each(|child| _ = process::kill_process(child, Signal::KILL));
        });
    }
}

/// Also reaps the children that have ended.
fn has_living_child() -> bool {
    loop {
        match process::wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => {}
            result => return result.is_ok(),
        }
    }
}

/// This process's own children, whose ids nobody else can take until it reaps them.
fn children() -> impl Iterator<Item = Pid> {
    let own_id = std::process::id().to_string();
    fs::read_dir("/proc").into_iter().flatten().filter_map(move |entry| {
        let entry = entry.ok()?;
        let id = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        // The fields are the id, the name in brackets, the state and the parent's id.
        let stat = fs::read(entry.path().join("stat")).ok()?;
        let parent =
            stat.rsplit(|&byte| byte == b')').next()?.split(|&byte| byte == b' ').nth(2)?;
        (parent == own_id.as_bytes()).then_some(id)
    })
}
