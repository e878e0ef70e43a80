//! Misuse of a reader that must not compile.
//!
//! Ids and copies can be kept, and a reader can go to another thread:
//! ```
//! # use perfhost::*;
//! fn read(mut reader: Reader) {
//!     let sample = reader.next_sample().unwrap().unwrap();
//!     let kept = (sample.stack(sample.host()), sample.format(sample.host()).to_owned());
//!     std::thread::spawn(move || (reader.next_sample().is_ok(), kept));
//! }
//! ```
//!
//! A sample, past the next one:
//! ```compile_fail,E0499
//! # use perfhost::*;
//! fn read(mut reader: Reader) {
//!     let first = reader.next_sample().unwrap().unwrap();
//!     reader.next_sample().unwrap();
//!     first.time();
//! }
//! ```
//!
//! What a sample points to:
//! ```compile_fail,E0499
//! # use perfhost::*;
//! fn read(mut reader: Reader) {
//!     let chain = reader.next_sample().unwrap().unwrap().callchain();
//!     reader.next_sample().unwrap();
//!     chain.len();
//! }
//! ```
//!
//! A record:
//! ```compile_fail,E0499
//! # use perfhost::*;
//! fn read(mut reader: Reader) {
//!     let first = *reader.next_record().unwrap().unwrap();
//!     reader.next_record().unwrap();
//!     drop(first);
//! }
//! ```
//!
//! A sample's text, which the host keeps only until the next one:
//! ```compile_fail,E0499
//! # use perfhost::*;
//! fn read(mut reader: Reader) {
//!     let sample = reader.next_sample().unwrap().unwrap();
//!     let text = sample.format(sample.host());
//!     reader.next_sample().unwrap();
//!     text.is_empty();
//! }
//! ```
//!
//! The origin of a record, by way of the reader's own host:
//! ```compile_fail,E0502
//! # use perfhost::*;
//! fn read(mut reader: Reader) {
//!     let origin = reader.host().record_origin();
//!     reader.next_record().unwrap();
//!     drop(origin);
//! }
//! ```
//!
//! A name, past the reader:
//! ```compile_fail,E0505
//! # use perfhost::*;
//! fn read(mut reader: Reader) {
//!     let name = reader.host().symbol(SymbolId::UNKNOWN).name();
//!     drop(reader);
//!     name.is_empty();
//! }
//! ```
//!
//! A gap, past the next list:
//! ```compile_fail,E0499
//! # use perfhost::*;
//! fn read(mut reader: Reader) {
//!     let first = reader.gaps();
//!     reader.gaps();
//!     drop(first);
//! }
//! ```
//!
//! One reader on two threads:
//! ```compile_fail,E0277
//! # use perfhost::*;
//! fn read(mut reader: Reader) {
//!     std::thread::scope(|scope| drop(scope.spawn(|| reader.check())));
//! }
//! ```
