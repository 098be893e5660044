//! Numbered tasks on several threads, with a progress bar on a terminal.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const MOST_DEFAULT_JOBS: usize = 8;

/// Runs tasks 0 to `count`, until one fails or gives nothing. `gather` gets the results in any order.
pub fn in_parallel<T: Send>(
    doing: &'static str,
    count: usize,
    jobs: Option<NonZeroUsize>,
    task: impl Fn(usize) -> anyhow::Result<Option<T>> + Sync,
    mut gather: impl FnMut(T),
) -> anyhow::Result<()> {
    let processors = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let jobs = jobs.map_or(processors.min(MOST_DEFAULT_JOBS), NonZeroUsize::get).min(count);
    let style = ProgressStyle::with_template("{msg:10} {bar:40} {pos}/{len}, {eta} left")?;
    let bar = ProgressBar::new(count as u64).with_style(style).with_message(doing);
    let bar = bar.with_finish(ProgressFinish::AndClear);
    bar.tick();

    let (next, task) = (&AtomicUsize::new(0), &task);
    thread::scope(|scope| {
        let (sender, results) = mpsc::sync_channel(0);
        for sender in std::iter::repeat_n(sender, jobs) {
            scope.spawn(move || {
                let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                let mut results = numbers
                    .take_while(|&number| number < count)
                    .map_while(|number| task(number).transpose());
                results.try_for_each(|result| sender.send(result).ok())
            });
        }
        for result in results {
            gather(result?);
            bar.inc(1);
        }
        Ok(())
    })
}
