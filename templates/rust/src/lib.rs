//! A perfhost plugin. It prints the file header, then each record's header and bytes.
//! For an analysis you will want the parsed samples instead: implement `sample` below.

use perfhost::{EventHeader, FileHeader, Host, Plugin, Result};

const BYTES_PER_LINE: usize = 16;

/// All that the plugin remembers.
#[derive(Default)]
struct Analysis {
    records: u64,
}

impl Plugin for Analysis {
    const NAME: &'static str = "headers";
    const SUMMARY: &'static str = "The file header, and each record's header and bytes";

    fn file_header(&mut self, host: &Host, header: &FileHeader<'_>) -> Result {
        let (size, data_size, data_offset) = (header.size(), header.data_size(), header.data_offset());
        writeln!(host, "file header: size {size}, data size {data_size}, data offset {data_offset}")
    }

    fn event_header(&mut self, host: &Host, header: &EventHeader<'_>) -> Result {
        self.records += 1;
        writeln!(host, "event header: type {}, misc {:#06x}, size {}", header.kind(), header.misc(), header.size())
    }

    fn raw_data(&mut self, host: &Host, data: &[u8]) -> Result {
        const DIGITS: &[u8] = b"0123456789abcdef";
        for (line, bytes) in data.chunks(BYTES_PER_LINE).enumerate() {
            write!(host, "  {:04x}:", line * BYTES_PER_LINE)?;
            for byte in bytes.iter().copied().map(usize::from) {
                host.output().put(&[b' ', DIGITS[byte / 16], DIGITS[byte % 16]]);
            }
            host.output().put("\n");
        }
        Ok(())
    }

    fn end(&mut self, host: &Host) -> Result {
        writeln!(host, "{} records", self.records)
    }
}

perfhost::export!(Analysis);
