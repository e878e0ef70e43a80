//! Writing a test's recording as `perf.data`, and the program whose functions its stacks name.

use std::path::Path;

use super::recording::{Event, FUNCTION_SIZE, PROGRAM, TEXT_OFFSET};
use super::{align, put_string, TestRecording};
use crate::{sys, Fields};

const HEADER_SIZE: usize = 104;
const ATTR_SIZE: usize = 128;
const SECTION_SIZE: usize = 16;

fn put_attr(to: &mut Vec<u8>, event: &Event, id: usize) {
    // In the order of the kernel's numbers.
    const SOFTWARE: [&str; 7] = [
        "cpu-clock",
        "task-clock",
        "page-faults",
        "context-switches",
        "cpu-migrations",
        "minor-faults",
        "major-faults",
    ];
    const SAMPLE_ID_ALL: u64 = 1 << 18;
    let (kind, config, raw) = match SOFTWARE.iter().position(|&name| name == event.name) {
        Some(number) => (sys::PH_EVENT_TYPE_SOFTWARE, number, Fields::NONE),
        None if event.format.is_some() => (sys::PH_EVENT_TYPE_TRACEPOINT, id, Fields::RAW),
        None => (sys::PH_EVENT_TYPE_RAW, id, Fields::NONE),
    };
    let origin = Fields::IDENTIFIER | Fields::TID | Fields::TIME | Fields::CPU;
    let fields = origin | Fields::IP | Fields::ADDR | Fields::PERIOD | Fields::CALLCHAIN | raw;
    let end = to.len() + ATTR_SIZE;
    put!(to, u32: kind, ATTR_SIZE);
    put!(to, u64: config, 1, fields.bits(), 0, SAMPLE_ID_ALL);
    to.resize(end, 0);
}

fn put_counted(to: &mut Vec<u8>, string: &str) {
    let mut padded = Vec::new();
    put_string(&mut padded, string);
    align(&mut padded, 8);
    put!(to, u32: padded.len());
    to.extend(padded);
}

/// As trace-cmd lays it out, with a system for each tracepoint.
fn tracing_data(events: &[Event]) -> Vec<u8> {
    const PAGE: &str = "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n\
                        \tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n\
                        \tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n\
                        \tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n";
    const COMMON: &str = "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\
                          \tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n\
                          \tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n\
                          \tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n";
    let mut data = Vec::new();
    put_string(&mut data, "\x17\x08\x44tracing0.6");
    put!(data, u8: cfg!(target_endian = "big"), 8);
    put!(data, u32: 4096);
    put_string(&mut data, "header_page");
    put!(data, u64: PAGE.len());
    data.extend(PAGE.bytes());
    put_string(&mut data, "header_event");
    put!(data, u64: 0);
    put!(data, u32: 0, events.iter().filter(|event| event.format.is_some()).count());
    for (id, event) in (1..).zip(events) {
        if let (Some((system, name)), Some(format)) = (event.name.split_once(':'), &event.format) {
            let text = format!("name: {name}\nID: {id}\nformat:\n{COMMON}\n{format}\n");
            put_string(&mut data, system);
            put!(data, u32: 1);
            put!(data, u64: text.len());
            data.extend(text.bytes());
        }
    }
    // No kernel symbols, no printk strings and no thread names.
    data.extend([0; 4 + 4 + 8]);
    data
}

/// The header, the events' ids, their attributes, the records, and the feature sections after their index.
fn perf_data(recording: &TestRecording) -> Vec<u8> {
    // The tracing data, the architecture, the number of CPUs and the events' names.
    const FEATURE_BITS: u64 = 1 << 1 | 1 << 6 | 1 << 7 | 1 << 12;
    let default = [Event { name: "cpu-clock".into(), format: None }];
    let events = if recording.events.is_empty() { &default[..] } else { &recording.events };
    let (mut arch, mut cpus, mut names) = (Vec::new(), Vec::new(), Vec::new());
    put_counted(&mut arch, recording.arch.as_deref().unwrap_or("x86_64"));
    put!(cpus, u32: recording.last_cpu + 1, recording.last_cpu + 1);
    put!(names, u32: events.len(), ATTR_SIZE);

    let (attrs, attrs_size) = (HEADER_SIZE + 8 * events.len(), (ATTR_SIZE + SECTION_SIZE) * events.len());
    let mut file = b"PERFILE2".to_vec();
    put!(file, u64: HEADER_SIZE, ATTR_SIZE + SECTION_SIZE, attrs, attrs_size, attrs + attrs_size);
    put!(file, u64: recording.records.len(), 0, 0, FEATURE_BITS, 0, 0, 0);
    (1..=events.len()).for_each(|id| put!(file, u64: id));
    for (index, event) in events.iter().enumerate() {
        put_attr(&mut file, event, index + 1);
        put!(file, u64: HEADER_SIZE + 8 * index, 8);
        put_attr(&mut names, event, index + 1);
        put!(names, u32: 1);
        put_counted(&mut names, &event.name);
        put!(names, u64: index + 1);
    }
    file.extend(&recording.records);
    let features = [tracing_data(events), arch, cpus, names];
    let mut offset = file.len() + features.len() * SECTION_SIZE;
    for feature in &features {
        put!(file, u64: offset, feature.len());
        offset += feature.len();
    }
    file.extend(features.concat());
    file
}

/// An ELF file with empty code, and a symbol for each function. One table has the names of symbols and sections.
fn program(functions: &[String]) -> Vec<u8> {
    const FILE_HEADER_SIZE: usize = 64;
    const SEGMENT_HEADER_SIZE: usize = 56;
    const SECTION_HEADER_SIZE: usize = 64;
    const SYMBOL_SIZE: usize = 24;
    const GLOBAL_FUNCTION: u8 = 0x12;
    const TEXT: u16 = 1;
    const NAMES: u16 = 3;
    let (mut symbols, mut names) = (vec![0; SYMBOL_SIZE], b"\0.text\0.symtab\0.strtab\0".to_vec());
    for (index, name) in functions.iter().enumerate() {
        put!(symbols, u32: names.len());
        put!(symbols, u8: GLOBAL_FUNCTION, 0);
        put!(symbols, u16: TEXT);
        put!(symbols, u64: TEXT_OFFSET + index * FUNCTION_SIZE, FUNCTION_SIZE);
        put_string(&mut names, name);
    }
    align(&mut names, 8);
    let text_end = TEXT_OFFSET + functions.len() * FUNCTION_SIZE;

    // Elf64_Ehdr of a shared object for x86-64, and the Elf64_Phdr that loads its code.
    let mut file = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
    put!(file, u16: 3, 62);
    put!(file, u32: 1);
    put!(file, u64: 0, FILE_HEADER_SIZE, text_end + symbols.len() + names.len());
    put!(file, u32: 0);
    put!(file, u16: FILE_HEADER_SIZE, SEGMENT_HEADER_SIZE, 1, SECTION_HEADER_SIZE, NAMES + 1, NAMES);
    put!(file, u32: 1, 5);
    put!(file, u64: 0, 0, 0, text_end, text_end, 4096);
    file.resize(text_end, 0);
    file.extend(symbols.iter().chain(&names));

    // Each Elf64_Shdr: none, the code, the symbols, the names.
    for [name, kind, flags, address, offset, size, link, info, alignment, entry_size] in [
        [0; 10],
        [1, 1, 6, TEXT_OFFSET, TEXT_OFFSET, text_end - TEXT_OFFSET, 0, 0, 1, 0],
        [7, 2, 0, 0, text_end, symbols.len(), NAMES.into(), 1, 8, SYMBOL_SIZE],
        [15, 3, 0, 0, text_end + symbols.len(), names.len(), 0, 0, 1, 0],
    ] {
        put!(file, u32: name, kind);
        put!(file, u64: flags, address, offset, size);
        put!(file, u32: link, info);
        put!(file, u64: alignment, entry_size);
    }
    file
}

impl TestRecording {
    /// Writes the files `perf.data` and `program` into a folder, for commands of your own:
    /// `-i FOLDER/perf.data --symfs FOLDER`.
    #[track_caller]
    pub fn write(&self, folder: impl AsRef<Path>) {
        for (name, content) in [("perf.data", perf_data(self)), (PROGRAM, program(&self.functions))] {
            let path = folder.as_ref().join(name);
            if let Err(error) = std::fs::write(&path, content) {
                panic!("cannot write {}: {error}", path.display());
            }
        }
    }
}
