//! Misuse that must not compile. Stable rustdoc checks the error codes only under `RUSTC_BOOTSTRAP=1`.
//!
//! Ids and copies can be kept, and the cases below differ from this one only in what they keep:
//! ```
//! # use perfhost::*;
//! # fn keep<T: 'static>(_: T) {}
//! fn callback(host: &Host, sample: &Sample<'_>) {
//!     keep((sample.stack(host), sample.raw().to_vec(), host.comm_name(sample.comm()).to_owned(), host.counters()));
//! }
//! ```
//!
//! A sample:
//! ```compile_fail,E0521
//! # use perfhost::*;
//! # fn keep<T: 'static>(_: T) {}
//! fn callback(sample: &Sample<'_>) {
//!     keep(*sample);
//! }
//! ```
//!
//! What a sample points to:
//! ```compile_fail,E0521
//! # use perfhost::*;
//! # fn keep<T: 'static>(_: T) {}
//! fn callback(sample: &Sample<'_>) {
//!     keep(sample.callchain());
//! }
//! ```
//!
//! Its registers:
//! ```compile_fail,E0521
//! # use perfhost::*;
//! # fn keep<T: 'static>(_: T) {}
//! fn callback(sample: &Sample<'_>) {
//!     keep(sample.user_registers());
//! }
//! ```
//!
//! The origin of a record:
//! ```compile_fail,E0521
//! # use perfhost::*;
//! # fn keep<T: 'static>(_: T) {}
//! fn callback(record: &CommRecord<'_>) {
//!     keep(record.origin());
//! }
//! ```
//!
//! A name:
//! ```compile_fail,E0521
//! # use perfhost::*;
//! # fn keep<T: 'static>(_: T) {}
//! fn callback(host: &Host) {
//!     keep(host.symbol(SymbolId::UNKNOWN).name());
//! }
//! ```
//!
//! The frames of a stack:
//! ```compile_fail,E0521
//! # use perfhost::*;
//! # fn keep<T: 'static>(_: T) {}
//! fn callback(host: &Host) {
//!     keep(host.frames(StackId::EMPTY));
//! }
//! ```
//!
//! A tracepoint's field:
//! ```compile_fail,E0521
//! # use perfhost::*;
//! # fn keep<T: 'static>(_: T) {}
//! fn callback(host: &Host, sample: &Sample<'static>, field: FieldId) {
//!     keep(sample.text(host, field));
//! }
//! ```
//!
//! The output:
//! ```compile_fail,E0521
//! # use perfhost::*;
//! # fn keep<T: 'static>(_: T) {}
//! fn callback(host: &Host) {
//!     keep(host.output());
//! }
//! ```
//!
//! The host stays on its thread:
//! ```compile_fail,E0277
//! # use perfhost::*;
//! fn callback(host: &Host) {
//!     std::thread::scope(|scope| drop(scope.spawn(|| host.note(""))));
//! }
//! ```
//!
//! An event's name does not outlast its counters:
//! ```compile_fail,E0505
//! # use perfhost::*;
//! fn count(counters: Counters) {
//!     let name = counters.events().next().unwrap();
//!     drop(counters);
//!     println!("{name}");
//! }
//! ```
//!
//! A handler borrows its arguments:
//! ```
//! # use perfhost::*;
//! # #[derive(Default)]
//! # struct P;
//! # impl Plugin for P {
//! #     const NAME: &'static str = "p";
//! #     const SUMMARY: &'static str = "";
//! # }
//! handlers! {
//!     impl P {
//!         #[event("a:b")]
//!         fn on(&mut self, host: &Host, sample: &Sample<'_>, comm: &Text) -> Result { Ok(()) }
//!     }
//! }
//! ```
//!
//! It cannot ask to keep one:
//! ```compile_fail,E0521
//! # use perfhost::*;
//! # #[derive(Default)]
//! # struct P;
//! # impl Plugin for P {
//! #     const NAME: &'static str = "p";
//! #     const SUMMARY: &'static str = "";
//! # }
//! handlers! {
//!     impl P {
//!         #[event("a:b")]
//!         fn on(&mut self, host: &Host, sample: &Sample<'_>, comm: &'static Text) -> Result { Ok(()) }
//!     }
//! }
//! ```
//!
//! Nor its sample:
//! ```compile_fail,E0521
//! # use perfhost::*;
//! # #[derive(Default)]
//! # struct P;
//! # impl Plugin for P {
//! #     const NAME: &'static str = "p";
//! #     const SUMMARY: &'static str = "";
//! # }
//! handlers! {
//!     impl P {
//!         #[event("a:b")]
//!         fn on(&mut self, host: &Host, sample: &Sample<'static>) -> Result { Ok(()) }
//!     }
//! }
//! ```
//!
//! Nor have a type that no field has:
//! ```compile_fail,E0277
//! # use perfhost::*;
//! # #[derive(Default)]
//! # struct P;
//! # impl Plugin for P {
//! #     const NAME: &'static str = "p";
//! #     const SUMMARY: &'static str = "";
//! # }
//! handlers! {
//!     impl P {
//!         #[event("a:b")]
//!         fn on(&mut self, host: &Host, sample: &Sample<'_>, comm: String) -> Result { Ok(()) }
//!     }
//! }
//! ```
//!
//! One kind of id is not another:
//! ```compile_fail,E0308
//! # use perfhost::*;
//! fn callback(host: &Host, sample: &Sample<'_>) {
//!     host.symbol(sample.frame(host));
//! }
//! ```
//!
//! An id cannot be saved:
//! ```compile_fail,E0277
//! # use perfhost::*;
//! fn save(state: &mut StateWriter<'_>) -> Result {
//!     state.write(&SymbolId::UNKNOWN)
//! }
//! ```
//!
//! Only `configure` says what to record:
//! ```compile_fail,E0599
//! # use perfhost::*;
//! fn callback(host: &Host) {
//!     host.need(Fields::ADDR);
//! }
//! ```
//!
//! A name that the host would refuse:
//! ```compile_fail,E0080
//! # use perfhost::*;
//! #[derive(Default)]
//! struct P;
//! impl Plugin for P {
//!     const NAME: &'static str = "two words";
//!     const SUMMARY: &'static str = "";
//! }
//! export!(P);
//! ```
//!
//! A plugin that the host could not align:
//! ```compile_fail,E0080
//! # use perfhost::*;
//! #[derive(Default)]
//! #[repr(align(128))]
//! struct P;
//! impl Plugin for P {
//!     const NAME: &'static str = "p";
//!     const SUMMARY: &'static str = "";
//! }
//! export!(P);
//! ```
