#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| noisedrift::read_as_every_format(text));
