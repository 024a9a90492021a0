// Usage: waits UNIT_MS. Waits one unit in several ways, and prints the nanoseconds of each.
use std::net::UdpSocket;
use std::sync::{mpsc, Condvar, Mutex};
use std::thread;
use std::time::{Duration, Instant};

fn measure(name: &str, wait: impl FnOnce()) {
    let start = Instant::now();
    wait();
    println!("{} {}", name, start.elapsed().as_nanos());
}

fn main() {
    let unit = Duration::from_millis(std::env::args().nth(1).unwrap().parse().unwrap());
    measure("sleep", || thread::sleep(unit));
    measure("condvar", || {
        let lock = Mutex::new(());
        let _unused = Condvar::new().wait_timeout(lock.lock().unwrap(), unit);
    });
    measure("socket", || {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_read_timeout(Some(unit)).unwrap();
        socket.recv(&mut [0]).unwrap_err();
    });
    measure("answer", || {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            thread::sleep(unit);
            sender.send(()).unwrap();
        });
        receiver.recv_timeout(1000 * unit).unwrap();
    });
}
