//! Edits `export_presets.cfg`.

/// Adds `paths` to the exclude filter of every preset, and leaves each other byte as it was.
pub fn with_excluded(presets: &str, paths: &[&str]) -> String {
    let edit = |line: &str| {
        let (filters, end) = line.strip_prefix("exclude_filter=\"")?.rsplit_once('"')?;
        let is_new = |path: &&str| filters.split(',').all(|filter| filter.trim() != *path);
        let old = Some(filters).filter(|filters| !filters.trim().is_empty());
        let all: Vec<&str> = old.into_iter().chain(paths.iter().copied().filter(is_new)).collect();
        Some(format!("exclude_filter=\"{}\"{end}", all.join(", ")))
    };
    presets
        .split_inclusive('\n')
        .map(|line| edit(line).unwrap_or_else(|| line.to_owned()))
        .collect()
}
