//! What drivers, desktops and disks do to a program that runs for long.

mod cuda;
mod device;
mod disk;
mod limits;
