//! Each test is a few lines of code with the sites that it should give written beneath them.

mod c;
mod check;
mod csharp;
mod formats;
mod go;
mod helpers;
mod java;
mod javascript;
mod jvm;
mod limits;
mod php;
mod python;
mod ruby;
mod rust;
