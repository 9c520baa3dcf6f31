#![no_main]

use assetgate::readers::manifest::{CONFIG, MANIFEST, without_assets};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    assetgate_fuzz::extract(&[&CONFIG, &MANIFEST], input);
    let Some((choice, bytes)) = input.split_first() else { return };
    let remove_some =
        |bytes: &[u8]| without_assets(bytes, choice % 2 == 0, &Default::default(), |id| id.len() % 2 == 0);
    if let Ok(Some(edited)) = remove_some(bytes) {
        let is_json = remove_some(&edited).err().is_none_or(|error| !error.message.contains("not valid JSON"));
        assert!(is_json, "removing assets broke the manifest");
    }
});
