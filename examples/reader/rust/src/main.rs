//! Prints the functions of a recording by their samples, hottest first.

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use perfhost::{IdMap, Reader, SymbolId};

fn hottest() -> Result<(), Box<dyn Error>> {
    Reader::catch_file_faults();
    let mut recording = Reader::open(std::env::args_os().nth(1).unwrap_or_else(|| "perf.data".into()))?;
    let mut samples = IdMap::<SymbolId, u64>::new();
    while let Some(sample) = recording.next_sample()? {
        samples[sample.symbol(sample.host())] += 1;
    }

    let mut out = BufWriter::new(io::stdout().lock());
    for (symbol, count) in samples.largest_first() {
        // A name holds bytes from the recording, which must not reach a terminal as they are.
        writeln!(out, "{count} {}", recording.host().symbol(symbol).name().line())?;
    }
    out.flush()?;
    for gap in recording.gaps() {
        eprintln!("missing: {} {}", gap.message().line(), gap.cure().line());
    }
    Ok(())
}

fn main() -> ExitCode {
    match hottest() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
