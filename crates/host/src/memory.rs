//! How much more memory this process may take.

use straggler_core::memory::{Memory, Room};

/// The memory of this machine, or of the container or job that the process is in.
pub const MEMORY: Memory = Memory { room };

/// Without the means to ask, it does not refuse. But WebAssembly can address 4 GiB, and phones grant less.
#[cfg(not(feature = "files"))]
fn room() -> Result<Room, String> {
    let under = "in a browser. A saved scenario can use the whole machine, with `straggler run scenario.toml`";
    Ok(if cfg!(target_family = "wasm") { Room { bytes: 1 << 30, under } } else { Room::UNLIMITED })
}

/// Other programs' use does not count: it changes from moment to moment, and `check` must agree with `run`.
#[cfg(feature = "files")]
fn room() -> Result<Room, String> {
    use straggler_core::error::quoted;
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

    /// The environment variable that says, in GiB, how much memory the process may use in all.
    const OVERRIDE: &str = "STRAGGLER_MEMORY_GIB";

    let (Ok(mut system), Ok(id)) = (System::new(), sysinfo::get_current_pid()) else { return Ok(Room::UNLIMITED) };
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
    system.refresh_memory();
    let Some(process) = system.process(id) else { return Ok(Room::UNLIMITED) };
    let left = |limit: u64, used: u64, under| Room { bytes: limit.saturating_sub(used), under };
    if let Ok(text) = std::env::var(OVERRIDE) {
        let gib = text.trim().parse().ok().filter(|gib: &f64| *gib > 0.0);
        let gib =
            gib.ok_or_else(|| format!("{OVERRIDE} is {}. Set it to a number of GiB, such as 8", quoted(&text)))?;
        return Ok(left((gib * f64::from(1 << 30)) as u64, process.memory(), "under STRAGGLER_MEMORY_GIB"));
    }
    let machine = left(system.total_memory() + system.total_swap(), process.memory(), "on this machine");
    let group = process.cgroup_limits().filter(|group| group.total_memory < system.total_memory());
    let group = group.map(|group| left(group.total_memory, process.memory(), "in this container or job"));
    // This limit also counts what is reserved and never used, such as the empty end of a list that has doubled.
    let addresses = address_limit().map(|limit| left(limit, process.virtual_memory(), "under `ulimit`"));
    let addresses = addresses.map(|room| Room { bytes: room.bytes / 3 * 2, ..room });
    Ok([group, addresses].into_iter().flatten().fold(machine, |a, b| if b.bytes < a.bytes { b } else { a }))
}

#[cfg(all(target_os = "linux", feature = "files"))]
fn address_limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

/// Other systems do not enforce such a limit.
#[cfg(all(not(target_os = "linux"), feature = "files"))]
fn address_limit() -> Option<u64> {
    None
}
