use std::sync::LazyLock;

use assetgate::readers::{ENGINES, Extraction, Format};

/// Names, parted by commas, that narrow a run to the formats of one parser.
static CHOSEN: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("FORMATS").ok());

/// The first byte picks the format. Any result will do but a panic, a hang or a huge allocation.
pub fn extract(formats: &[&Format], input: &[u8]) {
    let is_chosen =
        |format: &&&Format| CHOSEN.as_ref().is_none_or(|names| names.split(',').any(|name| name == format.name));
    let formats: Vec<_> = formats.iter().filter(is_chosen).collect();
    assert!(!formats.is_empty(), "FORMATS names no format of this target");
    if let Some((choice, bytes)) = input.split_first() {
        let mut out = Extraction { facts: Default::default(), fields: &Default::default() };
        let _ = formats[usize::from(*choice) % formats.len()].read(bytes, &mut out);
    }
}

pub fn extract_as(engine: &str, input: &[u8]) {
    let reader = ENGINES.iter().find(|reader| reader.name() == engine).expect("no such engine");
    extract(&reader.formats(), input);
}
