// Four threads call getppid a thousand times each, and then unwind.
use std::{os::unix::process::parent_id, panic, thread};

fn work() {
    for _ in 0..1000 {
        assert!(parent_id() > 0);
    }
    panic::resume_unwind(Box::new("done"));
}

fn main() {
    let threads: Vec<_> = (0..4).map(|_| thread::spawn(work)).collect();
    let unwound = threads.into_iter().filter_map(|t| t.join().err()).count();
    println!("{} threads unwound", unwound);
}
