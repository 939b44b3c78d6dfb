pub(crate) mod anydice;
