//! The parts of the SDK that need no host.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::time::Duration;

use perfhost::{Branch, Error, Fields, Id, IdMap, Result, State, StateReader, StateWriter, SymbolId, Text, Totals};

fn saved(value: &impl State) -> Vec<u8> {
    let mut bytes = Vec::new();
    StateWriter::new(&mut bytes).write(value).unwrap();
    bytes
}

fn restored<T: State>(bytes: &[u8]) -> Result<T> {
    let mut reader = StateReader::new(bytes, 0);
    let value = reader.read()?;
    reader.finish().map(|()| value)
}

fn survives<T: State + PartialEq + Debug>(value: T) {
    assert_eq!(restored::<T>(&saved(&value)).unwrap(), value);
}

type Mixed = (Totals<Totals>, Vec<Option<i32>>, BTreeMap<String, (bool, f64)>, u64);

fn mixed() -> Mixed {
    let (mut inner, mut outer) = (Totals::new(), Totals::new());
    inner.add(b"not \xff UTF-8 \0", u64::MAX);
    inner.add("", 0);
    outer.add("cycles", inner);
    (outer, vec![None, Some(i32::MIN), Some(7)], BTreeMap::from([("é".into(), (true, -0.5))]), 300)
}

#[test]
fn numbers_survive_at_every_width() {
    for bit in 0..64 {
        survives(((1_u64 << bit) - 1, 1_u64 << bit, i64::MIN >> bit, i64::MAX >> bit));
    }
    survives((u64::MAX, u8::MAX, i8::MIN, usize::MAX));
}

#[test]
fn nested_values_survive() {
    survives(mixed());
}

#[test]
fn the_usual_containers_survive() {
    survives(([7_u64; 64], [0_u8; 0], VecDeque::from([1, -1]), Box::<[u8]>::from([1, 2]), (3,)));
    survives((HashMap::from([(String::from("a"), [1, 2])]), HashSet::from([1, 300]), BTreeSet::from(['é', 'a'])));
    survives((-0.5_f32, u128::MAX, i128::MIN, -1_i128, Duration::MAX));
    assert_eq!(
        restored::<BinaryHeap<u8>>(&saved(&BinaryHeap::from([1_u8, 9, 4]))).unwrap().into_sorted_vec(),
        [1, 4, 9]
    );
}

#[test]
fn equal_hash_maps_give_equal_states() {
    let map = || (0..100_u64).map(|key| (key, key)).collect::<HashMap<_, _>>();
    assert_eq!(saved(&map()), saved(&map()));
}

#[test]
fn another_length_or_a_repeated_key_is_refused() {
    assert!(restored::<[u8; 3]>(&saved(&[1_u8, 2])).is_err());
    assert!(restored::<HashSet<u8>>(&saved(&[1_u8, 1])).is_err());
    assert!(restored::<HashMap<u8, u8>>(&saved(&[(1_u8, 2_u8), (1, 3)])).is_err());
    assert!(restored::<Duration>(&saved(&(u64::MAX, u32::MAX))).is_err());
}

#[test]
fn bytes_of_a_format_of_ones_own_survive() {
    let mut bytes = Vec::new();
    StateWriter::new(&mut bytes).write_bytes(b"a\0b").unwrap();
    assert_eq!(StateReader::new(&bytes, 0).read_bytes().unwrap(), b"a\0b");
}

#[test]
fn totals_have_the_format_of_the_c_sdk() {
    let mut totals = Totals::new();
    totals.add("ab", 300_u64);
    assert_eq!(saved(&totals), b"\x01\x03ab\0\xac\x02");
}

#[test]
fn a_cut_or_padded_state_is_refused() {
    let bytes = saved(&mixed());
    assert!((0..bytes.len()).all(|length| restored::<Mixed>(&bytes[..length]).is_err()));
    assert!(restored::<Mixed>(&[&bytes[..], b"\0"].concat()).is_err());
}

#[test]
fn a_value_that_does_not_fit_is_refused() {
    assert!(restored::<u64>(b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02").is_err());
    assert!(restored::<u8>(&saved(&256_u64)).is_err());
    assert!(restored::<bool>(b"\x02").is_err());
    assert!(restored::<String>(b"\x02\xff\0").is_err());
    assert!(restored::<Box<Text>>(b"\x01a").is_err());
    assert!(restored::<Vec<u64>>(&saved(&u64::MAX)).is_err());
    assert!(restored::<BTreeMap<u8, u8>>(b"\x02\x01\x01\x01\x02").is_err());
}

#[test]
fn a_mutated_state_is_refused_or_read_as_something_that_saves_stably() {
    let original = saved(&mixed());
    let mut seed = 1_u64;
    let mut random = || {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize
    };
    let mut accepted = 0;
    for _ in 0..10_000 {
        let mut bytes = original.clone();
        for _ in 0..=random() % 4 {
            bytes[random() % original.len()] = random() as u8;
        }
        if let Ok(value) = restored::<Mixed>(&bytes) {
            accepted += 1;
            assert_eq!(saved(&restored::<Mixed>(&saved(&value)).unwrap()), saved(&value));
        }
    }
    assert!((1..10_000).contains(&accepted));
}

#[test]
fn an_id_map_grows_on_writes_alone_and_ranks_what_was_written() {
    let id = SymbolId::from_index;
    let mut counts = IdMap::<SymbolId, u64>::new();
    assert_eq!((counts[id(1000)], counts.rows().len()), (0, 0));
    for (index, count) in [(5, 2), (9, 7), (1, 2)] {
        counts[id(index)] += count;
    }
    assert_eq!(counts.largest_first(), [(id(9), &7), (id(1), &2), (id(5), &2)]);
    counts.rows_mut().for_each(|(_, count)| *count /= 3);
    assert_eq!(counts.iter().collect::<Vec<_>>(), [(id(9), &2)]);
}

#[test]
fn id_maps_are_equal_whatever_blank_rows_they_have() {
    let (mut grown, blank) = (IdMap::<SymbolId, u64>::new(), IdMap::new());
    grown[SymbolId::from_index(3)] += 0;
    assert_eq!(grown, blank);
    grown[SymbolId::from_index(3)] += 1;
    assert_ne!(grown, blank);
}

#[test]
fn totals_add_up_by_name_in_any_order() {
    let of = |rows: &[(&str, u64)]| {
        let mut totals = Totals::new();
        totals.extend(rows.iter().map(|&(name, count)| (Text::new(name), count)));
        totals
    };
    let (first, second) = (of(&[("b", 1), ("c", 5)]), of(&[("b", 2), ("a", 3)]));
    let (mut forward, mut backward) = (first.clone(), second.clone());
    forward += second;
    backward += first;
    assert_eq!(forward, backward);
    assert_eq!(format!("{:?}", forward.largest_first()), r#"[("c", 5), ("a", 3), ("b", 3)]"#);
    assert_eq!((forward.get("b"), forward.get("z")), (Some(&3), None));
}

#[test]
fn text_honours_width_and_precision_even_when_escaped() {
    let text = Text::new(b"a\xff\n");
    assert_eq!(format!("{text:>5}|{:<5}|{:.2}", text.line(), text.line()), "  a\u{fffd}\n|a\u{fffd}?  |a\u{fffd}");
    assert_eq!((text.to_str(), &*text.to_string_lossy()), (None, "a\u{fffd}\n"));
    assert!(Text::new("ab") == "ab" && *text.to_owned().clone() == *text);
}

#[test]
fn a_branch_takes_its_flags_apart() {
    let branch = Branch { from: 0, to: 0, details: 0b0101 | 0xabcd << 4 | 9 << 20 | 2 << 24 | 5 << 26 | 6 << 30 };
    let bits = [branch.mispredicted(), branch.predicted(), branch.in_transaction(), branch.aborted()];
    assert_eq!(bits, [true, false, true, false]);
    let numbers = [branch.cycles(), branch.kind(), branch.speculation(), branch.new_kind(), branch.privilege()];
    assert_eq!(numbers, [0xabcd, 9, 2, 5, 6]);
}

#[test]
fn flags_are_sets() {
    let fields = Fields::IP | Fields::TIME;
    assert!(fields.contains(Fields::IP) && !fields.contains(Fields::IP | Fields::CPU));
    assert!(fields.intersects(Fields::IP | Fields::CPU) && !fields.intersects(Fields::CPU));
    assert_eq!(format!("{fields:?}, {:?}, {}", Fields::NONE, fields.bits()), "IP | TIME, NONE, 5");
}

#[test]
fn an_error_keeps_its_causes() {
    #[derive(Debug)]
    struct Outer(std::fmt::Error);

    impl std::fmt::Display for Outer {
        fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("outer")
        }
    }

    impl std::error::Error for Outer {
        fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
            Some(&self.0)
        }
    }

    let error = Error::from(Outer(std::fmt::Error)).context("reading");
    assert_eq!(error.to_string(), format!("reading: outer: {}", std::fmt::Error));
}

#[test]
fn a_list_of_folded_functions_is_split_only_between_names() {
    for (list, first) in [
        ("hot|never|+3", "hot"),
        ("A::operator||b", "A::operator|"),
        ("A::operator|||b", "A::operator||"),
        ("A::operator|=|b", "A::operator|="),
        ("A::operator|<int>", "A::operator|<int>"),
        ("<u64>::fmt|<usize>::fmt", "<u64>::fmt"),
        ("RegExp:a|b", "RegExp:a|b"),
        ("", ""),
    ] {
        assert_eq!(&list[..perfhost::folded_name_length(list.as_bytes())], first);
    }
}
