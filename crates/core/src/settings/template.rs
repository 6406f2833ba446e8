//! The commented file that `config.toml` starts as.

use super::table::ROWS;

const HEADER: &str = "\
## deskimp's settings. Changes apply as soon as you save.
## To use a setting, take away the # at the start of its line.
";

/// The template: each setting's description, and an example that is commented out.
pub fn text() -> String {
    let settings = ROWS
        .iter()
        .map(|row| format!("\n## {}\n# {} = {}\n", row.description, row.key, row.example));
    std::iter::once(HEADER.to_owned()).chain(settings).collect()
}

/// Returns `text` with the template's line for `key` uncommented, if it still has that line. A
/// value written anywhere else would clash with that line if the user uncommented it later.
pub fn with_line_in_use(text: &str, key: &str) -> Option<String> {
    let ours = format!("# {key} = {}", ROWS.iter().find(|row| row.key == key)?.example);
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    let line = lines.iter_mut().find(|line| line.trim_end() == ours)?;
    *line = &line["# ".len()..];
    Some(lines.concat())
}

/// Returns `text` with a `#` before each of the template's descriptions that lacks one. Version 0.1
/// put them after the values, where they break the file once the line is uncommented. So the
/// descriptions that it had must keep their wording.
pub fn with_descriptions_as_comments(text: &str) -> String {
    let template = self::text();
    let descriptions: Vec<_> =
        template.lines().filter_map(|line| line.strip_prefix("## ")).collect();
    let mend = |line: &str| {
        let before = descriptions.iter().find_map(|said| line.trim_end().strip_suffix(said));
        match before.filter(|before| !before.contains('#')) {
            Some(before) => format!("{before}# {}", &line[before.len()..]),
            None => line.to_owned(),
        }
    };
    text.split_inclusive('\n').map(mend).collect()
}
