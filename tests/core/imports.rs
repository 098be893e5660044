//! Finds which files of a crate use which, by following each path to the file that defines it.
//! A re-export is no use: it only leads on.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// A path as written, or a module's path from the root.
type Names = Vec<String>;

pub type Graph = BTreeMap<String, BTreeSet<String>>;

const DEFINING: [&str; 8] = ["struct", "enum", "union", "trait", "type", "fn", "const", "static"];

#[derive(Default)]
struct File {
    defined: BTreeSet<String>,
    imported: BTreeMap<String, Names>,
    globs: Vec<Names>,
    used: BTreeSet<Names>,
}

/// Words, `::` and single marks, without comments, literals and the tests at the file's end.
fn tokens(source: &str) -> Vec<&str> {
    let mut rest = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let through = |end: &str, from: usize| from + rest[from..].find(end).unwrap() + end.len();
        let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        let hashes = rest[word..].bytes().take_while(|&byte| byte == b'#').count();
        let is_raw = matches!(&rest[..word], "r" | "br") && rest[word + hashes..].starts_with('"');
        let (len, is_kept) = match first {
            _ if is_raw => {
                (through(&format!("\"{}", "#".repeat(hashes)), word + hashes + 1), false)
            }
            '/' if rest.starts_with("//") => (through("\n", 0), false),
            '"' => {
                let mut escaped = true;
                let closes = |c| {
                    !std::mem::replace(&mut escaped, false) && {
                        escaped = c == '\\';
                        c == '"'
                    }
                };
                (rest.find(closes).unwrap() + 1, false)
            }
            '\'' if rest.starts_with("'\\") => (through("'", 3), false),
            '\'' if rest.chars().nth(2) == Some('\'') => (through("'", 1), false),
            ':' if rest.starts_with("::") => (2, true),
            _ => (word.max(first.len_utf8()), !first.is_whitespace()),
        };
        tokens.extend(is_kept.then_some(&rest[..len]));
        rest = &rest[len..];
    }
    tokens
}

impl File {
    fn parse(source: &str) -> Self {
        let (tokens, mut file, mut depth) = (tokens(source), Self::default(), 0);
        let mut at = 0;
        while let Some(&token) = tokens.get(at) {
            let before = at.checked_sub(1).map_or("", |before| tokens[before]);
            depth += i32::from(token == "{") - i32::from(token == "}");
            if token == "use" && tokens[at + 1] != "<" {
                let end = at + tokens[at..].iter().position(|&token| token == ";").unwrap();
                file.import(&tokens[at + 1..end], matches!(before, "pub" | ")"));
                at = end;
            } else if DEFINING.contains(&before) && depth == 0 {
                file.defined.insert(token.into());
            } else if token.starts_with(char::is_alphabetic) && !matches!(before, "." | "::") {
                let later = tokens[at + 1..].chunks_exact(2).take_while(|pair| pair[0] == "::");
                let names = [token].into_iter().chain(later.map(|pair| pair[1]));
                file.used.insert(names.map(String::from).collect());
            }
            at += 1;
        }
        file
    }

    fn import(&mut self, tree: &[&str], is_reexport: bool) {
        let (mut path, mut groups, mut alias) = (Names::new(), vec![0], None);
        let mut tokens = tree.iter().copied().chain([","]);
        while let Some(token) = tokens.next() {
            match token {
                "::" => {}
                "as" => alias = tokens.next().map(String::from),
                "{" => groups.push(path.len()),
                "," | "}" => {
                    if path.len() > *groups.last().unwrap() {
                        self.bind(path.clone(), alias.take(), is_reexport);
                    }
                    groups.truncate(groups.len() - usize::from(token == "}"));
                    path.truncate(*groups.last().unwrap());
                }
                name => path.push(name.into()),
            }
        }
    }

    fn bind(&mut self, mut path: Names, alias: Option<String>, is_reexport: bool) {
        path.pop_if(|last| last == "self");
        if path.pop_if(|last| last == "*").is_some() {
            return self.globs.push(path);
        }
        if !is_reexport {
            self.used.insert(path.clone());
        }
        // `use name;` only makes a macro nameable.
        if path.len() > 1 {
            self.imported.insert(alias.unwrap_or(path.last().unwrap().clone()), path);
        }
    }
}

#[derive(Default)]
pub struct Crate(BTreeMap<Names, File>);

impl Crate {
    pub fn read(folder: &Path) -> Self {
        let (mut read, mut pending) = (Self::default(), vec![folder.to_owned()]);
        while let Some(path) = pending.pop() {
            if let Ok(entries) = fs::read_dir(&path) {
                pending.extend(entries.map(|entry| entry.unwrap().path()));
            } else if path.extension().is_some_and(|end| end == "rs") && !path.ends_with("tests.rs")
            {
                let name = path.strip_prefix(folder).unwrap().with_extension("");
                let names: Vec<_> = name.iter().map(|name| name.to_str().unwrap()).collect();
                read.add(&names.join("/"), &fs::read_to_string(&path).unwrap());
            }
        }
        read
    }

    /// `name` is such as `json/scan`.
    pub fn add(&mut self, name: &str, source: &str) {
        let module = name.split('/').filter(|name| !matches!(*name, "mod" | "lib"));
        self.0.insert(module.map(String::from).collect(), File::parse(source));
    }

    /// The other modules that each one uses.
    pub fn graph(&self) -> Graph {
        let uses = |(module, file): (&Names, &File)| {
            // A lone word that spells a child module is a variable.
            let paths = file.used.iter().filter(|path| {
                path.len() > 1 || !self.0.contains_key(&[&module[..], &path[..]].concat())
            });
            let homes = paths.filter_map(|path| self.home(module, path, 3));
            let others = homes.filter(|home| home != module);
            (module.join("/"), others.map(|home| home.join("/")).collect())
        };
        self.0.iter().map(uses).collect()
    }

    /// The module that defines what `path` means in `module`. Globs may lead in a circle, so only
    /// so many are followed.
    fn home(&self, module: &[String], path: &[String], globs: u8) -> Option<Names> {
        let Some((first, rest)) = path.split_first() else { return Some(module.to_vec()) };
        let (file, child) = (self.0.get(module)?, [module, &path[..1]].concat());
        // What a module is asked for and does not pass on, a macro has defined there.
        let inside = |module: &[String]| match self.home(module, rest, globs) {
            None if self.0.contains_key(module) => Some(module.to_vec()),
            found => found,
        };
        let is_module = self.0.contains_key(&child);
        match (first.as_str(), file.imported.get(first)) {
            ("crate", _) if !rest.is_empty() => inside(&[]),
            ("super", _) if !rest.is_empty() => inside(module.split_last()?.1),
            ("self", _) => self.home(module, rest, globs),
            (_, imported) if is_module && (imported.is_none() || !rest.is_empty()) => {
                inside(&child)
            }
            (_, Some(source)) if source[0] != *first || is_module => {
                self.home(module, &[source, rest].concat(), globs)
            }
            _ if file.defined.contains(first) => Some(module.to_vec()),
            _ => file.globs.iter().find_map(|glob| {
                let globs = globs.checked_sub(1)?;
                let source = self.home(module, glob, globs).filter(|source| source != module)?;
                self.home(&source, path, globs)
            }),
        }
    }
}

/// For each module on a circle, the shortest one.
pub fn circles(graph: &Graph) -> Vec<String> {
    let from = |start: &String| {
        let (mut ways, mut seen) = (vec![vec![start.as_str()]], BTreeSet::new());
        for at in 0.. {
            let way = ways.get(at)?.clone();
            for next in graph.get(*way.last().unwrap()).into_iter().flatten() {
                if next == start {
                    return Some(format!("{} > {start}", way.join(" > ")));
                }
                ways.extend(seen.insert(next).then(|| [&way[..], &[next.as_str()]].concat()));
            }
        }
        None
    };
    graph.keys().filter_map(from).collect()
}
