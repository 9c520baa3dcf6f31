#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| assetgate_fuzz::extract_as("Unity", input));
