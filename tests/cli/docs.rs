//! The examples in the manual do what it says.

use assetgate::rules::{Definition, Rule};

use crate::support::{CONFIG, PROJECT, Repo};

/// The fenced blocks of one language, from every page.
fn blocks(language: &str) -> Vec<String> {
    let pages = std::fs::read_dir(format!("{PROJECT}/docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = pages
        .chain([format!("{PROJECT}/README.md").into()])
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let text: String = pages.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let blocks: Vec<String> = text
        .split("```")
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned()))
        .collect();
    assert!(blocks.len() > 1);
    blocks
}

#[test]
fn commands_print_what_is_shown() {
    for block in blocks("console") {
        let repo = Repo::new();
        repo.put(CONFIG, std::fs::read(format!("{PROJECT}/{CONFIG}")).unwrap())
            .run("init --no-hooks")
            .exits(0);
        repo.commit();
        for example in format!("\n{block}").split("\n$ ").skip(1) {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let printed = repo.shell(command).text;
            // In what is shown, `[..]` stands for the id of a commit.
            snapbox::assert_data_eq!(printed.trim_end(), shown.trim_end());
        }
    }
}

#[test]
fn configs_are_valid() {
    for config in blocks("json") {
        let repo = Repo::new();
        repo.put(CONFIG, config)
            .put("content/a.asset.json", r#"{"id": "furn_lamp_01", "key": "k"}"#)
            .run("check")
            .exits(0);
    }
}

#[test]
fn every_rule_is_explained() {
    let page = std::fs::read_to_string(format!("{PROJECT}/docs/rules.md")).unwrap();
    let shown: Vec<&str> = page.lines().filter(|line| line.starts_with("| `")).collect();

    let mut rules: Vec<&Definition> = Rule::ALL.iter().map(|rule| rule.definition()).collect();
    rules.sort_by_key(|rule| std::cmp::Reverse(rule.level));
    let row = |Definition {
                   id,
                   level,
                   finds,
                   matters,
                   mend,
                   ..
               }: &Definition| format!("| `{id}` | {level} | {finds} | {matters} | {mend} |");
    snapbox::assert_data_eq!(
        shown.join("\n"),
        rules.into_iter().map(row).collect::<Vec<_>>().join("\n")
    );
}
