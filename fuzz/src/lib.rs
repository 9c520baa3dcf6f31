use assetgate::readers::{ENGINES, Extraction, Format};

/// The first byte picks the format. Any result will do but a panic, a hang or a huge allocation.
pub fn extract(formats: &[&Format], input: &[u8]) {
    if let Some((choice, bytes)) = input.split_first() {
        let mut out = Extraction { facts: Default::default(), fields: &Default::default() };
        let _ = (formats[usize::from(*choice) % formats.len()].extract)(bytes, &mut out);
    }
}

pub fn extract_as(engine: &str, input: &[u8]) {
    let reader = ENGINES.iter().find(|reader| reader.name() == engine).expect("no such engine");
    extract(&reader.formats(), input);
}
