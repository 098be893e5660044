//! Finds the tools that a request declares, in the spelling of any dialect.

use super::budget::Halt;
use super::record::Scope;
use super::spelling::characters;
use super::words::Words;
use crate::json::{elements, is_value, member, members, spells};

/// Where a request keeps its lists of tools: most dialects, chat's old form, Bedrock, Google's SDKs.
const LISTS: [&[&str]; 4] =
    [&["tools"], &["functions"], &["toolConfig", "tools"], &["config", "tools"]];
/// The items of a Responses `input` that declare further tools.
const LOADING_ITEMS: [&str; 2] = ["tool_search_output", "additional_tools"];
/// The keys under which a list's entry wraps its one function.
const WRAPPERS: [&str; 3] = ["function", "custom", "toolSpec"];
const GEMINI_LISTS: [&str; 2] = ["functionDeclarations", "function_declarations"];
const SCHEMAS: [&str; 5] =
    ["parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema"];
/// How the types of Anthropic's own tools begin, if the client runs them.
const CLIENT_TYPES: [&str; 4] = ["bash_", "computer_", "memory_", "text_editor_"];
/// How the types of Anthropic's client toolsets begin, and the namespace of their calls.
const TOOLSETS: [(&str, &str); 2] =
    [("browser_toolset_", "\"browser\""), ("computer_toolset_", "\"computer\"")];
const NO_NAME: &str = "\"\"";

/// One tool. The names are JSON strings.
#[derive(Clone, Copy)]
pub(super) struct Declaration<'a> {
    pub(super) namespace: &'a str,
    pub(super) name: &'a str,
    pub(super) scope: Scope,
    pub(super) schema: Option<&'a str>,
    /// Whether the schema is in Gemini's own form.
    pub(super) gemini: bool,
}

type Found = Result<(), Halt>;
type Take<'t> = dyn FnMut(&Declaration<'_>, &mut Words<'_>) -> Found + 't;

/// Hands over each tool of a request, of a list of tools, or of one tool.
pub(super) fn read(json: &str, words: &mut Words<'_>, take: &mut Take<'_>) -> Found {
    Reader { words, take }.request(json.strip_prefix('\u{feff}').unwrap_or(json).trim_ascii())
}

struct Reader<'a, 'w> {
    words: &'a mut Words<'w>,
    take: &'a mut Take<'a>,
}

impl Reader<'_, '_> {
    fn refuse(&mut self, why: &str) -> Halt {
        self.words.say(why);
        Halt::Malformed
    }

    fn request(&mut self, json: &str) -> Found {
        if !is_value(json) {
            return Err(self.refuse("the tools are not one JSON value, at most 128 levels deep"));
        }
        let mut is_request = false;
        for path in LISTS.iter().filter(|_| !has_type(json, "namespace")) {
            if let Some(tools) = path.iter().try_fold(json, |object, key| member(object, key)) {
                is_request = true;
                self.list(tools)?;
            }
        }
        for item in elements(member(json, "input").unwrap_or("null")) {
            if LOADING_ITEMS.iter().any(|name| has_type(item, name)) {
                self.list(member(item, "tools").unwrap_or("null"))?;
            }
        }
        if is_request { Ok(()) } else { self.list(json) }
    }

    /// The items of a list. Gemini also takes one object in place of a list.
    fn items<'j>(
        &mut self,
        list: &'j str,
    ) -> Result<impl Iterator<Item = &'j str> + use<'j>, Halt> {
        if !matches!(list.as_bytes(), [b'[' | b'{', ..] | b"null") {
            return Err(self.refuse("expected a request or a list of tools"));
        }
        Ok(elements(list).chain(list.starts_with('{').then_some(list)))
    }

    fn list(&mut self, tools: &str) -> Found {
        for tool in self.items(tools)? {
            self.entry(tool)?;
        }
        Ok(())
    }

    fn entry(&mut self, tool: &str) -> Found {
        for key in GEMINI_LISTS {
            for function in self.items(member(tool, key).unwrap_or("null"))? {
                self.function(NO_NAME, function, true)?;
            }
        }
        if has_type(tool, "namespace") {
            let namespace = self.name_of(tool)?;
            for tool in self.items(member(tool, "tools").unwrap_or("null"))? {
                self.one_tool(namespace, tool)?;
            }
            return Ok(());
        }
        match TOOLSETS.iter().find(|(start, _)| type_begins(tool, start)) {
            Some((_, namespace)) => self.toolset(namespace, tool),
            None => self.one_tool(NO_NAME, tool),
        }
    }

    /// Takes a bare name or a tool that the client runs, and skips a server's tool.
    fn one_tool(&mut self, namespace: &str, tool: &str) -> Found {
        if tool.starts_with('"') {
            return self.name(namespace, tool, Scope::Tool);
        }
        if !tool.starts_with('{') {
            return Err(self.refuse("a tool must be an object or a name"));
        }
        let wrapped = WRAPPERS.iter().find_map(|key| present(tool, key));
        let has_name = present(tool, "name").is_some();
        let runs_on_client = match present(tool, "type") {
            None => has_name || schema_of(tool).is_some(),
            Some(_) if has_type(tool, "function") || has_type(tool, "custom") => true,
            Some(_) => has_name && CLIENT_TYPES.iter().any(|start| type_begins(tool, start)),
        };
        match wrapped.or(runs_on_client.then_some(tool)) {
            Some(tool) => self.function(namespace, tool, false),
            None => Ok(()),
        }
    }

    fn function(&mut self, namespace: &str, tool: &str, gemini: bool) -> Found {
        let (name, found) = (self.name_of(tool)?, schema_of(tool));
        let schema = found.map(|(key, schema)| match key {
            // Bedrock wraps it, and MCP does not.
            "inputSchema" => member(schema, "json").unwrap_or(schema),
            _ => schema,
        });
        let gemini = gemini && matches!(found, Some(("parameters", _)));
        (self.take)(
            &Declaration { namespace, name, scope: Scope::Tool, schema, gemini },
            self.words,
        )
    }

    /// A request does not list a toolset's members, but may switch some off.
    fn toolset(&mut self, namespace: &str, tool: &str) -> Found {
        self.name(namespace, NO_NAME, Scope::AllMembers)?;
        for (name, config) in members(member(tool, "configs").unwrap_or("null")) {
            if member(config, "enabled") == Some("false") {
                self.name(namespace, name, Scope::Disabled)?;
            }
        }
        Ok(())
    }

    fn name(&mut self, namespace: &str, name: &str, scope: Scope) -> Found {
        (self.take)(
            &Declaration { namespace, name, scope, schema: None, gemini: false },
            self.words,
        )
    }

    fn name_of<'j>(&mut self, tool: &'j str) -> Result<&'j str, Halt> {
        let name = member(tool, "name").filter(|name| name.starts_with('"') && *name != NO_NAME);
        name.ok_or_else(|| {
            self.words.say("a tool has no name: ").value(tool);
            Halt::Malformed
        })
    }
}

fn schema_of(tool: &str) -> Option<(&'static str, &str)> {
    SCHEMAS.iter().find_map(|&key| Some((key, present(tool, key)?)))
}

fn present<'a>(object: &'a str, key: &str) -> Option<&'a str> {
    member(object, key).filter(|&value| value != "null")
}

fn has_type(object: &str, name: &str) -> bool {
    member(object, "type").is_some_and(|raw| spells(raw.as_bytes(), name))
}

fn type_begins(object: &str, start: &str) -> bool {
    let raw = member(object, "type").filter(|raw| raw.starts_with('"'));
    raw.is_some_and(|raw| characters(raw).take(start.len()).eq(start.chars()))
}
