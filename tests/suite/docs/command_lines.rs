//! Every mention of `hth`, held against the real parser. This covers what cannot run here.

use clap::{Command, CommandFactory, Parser};
use hip_test_hierarchy::cli::Cli;
use pulldown_cmark::Event;

use super::{assert_none, every_page, pages};

/// The words of each call of `hth` in a line, from the program's name on.
fn calls(line: &str) -> Vec<Vec<String>> {
    let words = shlex::split(line).unwrap_or_else(|| panic!("unbalanced quotes in {line}"));
    let commands = words.split(|word| ["&&", "||", "|", ">", ">>", "run:"].contains(&word.as_str()));
    commands.filter(|words| words.first().is_some_and(|word| word == "hth")).map(<[_]>::to_vec).collect()
}

fn has_option(command: &Command, word: &str) -> bool {
    let name = word.split('=').next().unwrap();
    command.get_arguments().any(|option| {
        option.get_long().is_some_and(|long| name == format!("--{long}"))
            || option.get_short().is_some_and(|short| name.starts_with(&format!("-{short}")))
    })
}

/// The options among the words that `command` lacks.
fn unknown<'a>(command: &'a Command, words: &'a str) -> impl Iterator<Item = &'a str> {
    let words = words.split([' ', '[', ']']).take_while(|word| *word != "--");
    words.filter(|word| word.starts_with('-') && !has_option(command, word))
}

fn built_parser() -> Command {
    let mut parser = Cli::command();
    parser.build();
    parser
}

#[test]
fn the_command_lines_of_snippets_parse() {
    let (mut faults, mut count) = (Vec::new(), 0);
    for page in every_page() {
        let other = [page.snippets("powershell"), page.snippets("yaml")].concat().concat().replace('\\', "/");
        let lines = page.shell_lines();
        let lines = lines.iter().map(String::as_str).chain(other.lines());
        for words in lines.filter(|line| line.contains("hth ")).flat_map(calls) {
            count += 1;
            if let Some(error) = Cli::try_parse_from(&words).err().filter(clap::Error::use_stderr) {
                faults.push(format!("{}: {}\n{error}", page.path.display(), words.join(" ")));
            }
        }
    }
    assert_none(&faults);
    assert!(count > 20, "only {count} command lines were found");
}

/// Prose has placeholders where the values would be, so only the names are checked.
#[test]
fn the_commands_and_options_in_prose_exist() {
    let (parser, mut faults) = (built_parser(), Vec::new());
    for page in every_page() {
        for event in page.events() {
            let Event::Code(code) = event else { continue };
            let Some(call) = code.strip_prefix("hth ") else { continue };
            let name = call.split(' ').next().unwrap();
            let is_placeholder = !name.starts_with(char::is_lowercase);
            if !parser
                .find_subcommand(name)
                .map_or(is_placeholder, |command| unknown(command, call).count() == 0)
            {
                faults.push(format!("{}: {code}", page.path.display()));
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn the_reference_has_every_command_and_only_real_options() {
    let (parser, reference) = (built_parser(), &pages(&["docs/command-line.md"])[0].text);
    let mut faults = Vec::new();
    for command in
        parser.get_subcommands().filter(|command| !command.is_hide_set() && command.get_name() != "help")
    {
        if !reference.contains(&format!("`hth {}", command.get_name())) {
            faults.push(format!("hth {} is missing", command.get_name()));
        }
    }
    for cell in
        reference.lines().filter(|line| line.starts_with("| `-")).map(|row| row.split('|').nth(1).unwrap())
    {
        let words = cell.replace(['`', ','], " ");
        if parser.get_subcommands().all(|command| unknown(command, &words).count() > 0) {
            faults.push(format!("no command takes{cell}"));
        }
    }
    assert_none(&faults);
}
