// One of every kind of Rust function whose name is awkward to print or to read back.
#![allow(uncommon_codepoints)]
use std::collections::HashMap;

trait Area { fn area(&self) -> u64; fn twice(&self) -> u64 { 2 * self.area() } }
struct Grid<const N: usize>;
struct 面積;

impl<const N: usize> Area for Grid<N> { fn area(&self) -> u64 { N as u64 } }
impl Area for 面積 { fn area(&self) -> u64 { 1 } }
impl Area for [u8] { fn area(&self) -> u64 { 2 } }
impl Area for [Vec<u8>; 2] { fn area(&self) -> u64 { 3 } }
impl Area for (u8, &str) { fn area(&self) -> u64 { 4 } }
impl Area for () { fn area(&self) -> u64 { 5 } }
impl Area for fn(u8) -> u8 { fn area(&self) -> u64 { 6 } }
impl Area for unsafe extern "C" fn(&u8) { fn area(&self) -> u64 { 7 } }
impl Area for *const u8 { fn area(&self) -> u64 { 8 } }
impl Area for &mut [u16] { fn area(&self) -> u64 { 9 } }
impl Area for dyn Fn(&u8) -> u8 + Send { fn area(&self) -> u64 { 10 } }

fn größe_à_côté(x: u64) -> u64 { x + 11 }
fn once(f: Box<dyn FnOnce() -> u64>) -> u64 { f() }
unsafe extern "C" fn foreign(_: &u8) {}

fn main() {
    let plain: fn(u8) -> u8 = |x| x;
    let unsafe_one: unsafe extern "C" fn(&u8) = foreign;
    let object: Box<dyn Fn(&u8) -> u8 + Send> = Box::new(|x| *x);
    let table: HashMap<String, u64> = (0..3).map(|n| (n.to_string(), n)).collect();

    println!("{}", Grid::<3>.area() + Grid::<4>.twice() + 面積.area() + [1u8][..].twice()
        + [vec![], vec![]].area() + (1u8, "a").area() + ().area() + plain.twice() + unsafe_one.area()
        + (&1u8 as *const u8).area() + Area::area(&&mut [1u16][..]) + (*object).area()
        + größe_à_côté(1) + once(Box::new(move || table["1"])));
}
