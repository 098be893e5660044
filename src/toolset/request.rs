//! Finds the tools that a request declares, in the spelling of any dialect.

use super::error::ToolSetError;
use super::record::Scope;
use super::spelling::characters;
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

type Found = Result<(), ToolSetError>;
type Take<'t> = dyn FnMut(Declaration<'_>) -> Found + 't;

/// Hands over each tool of a request, of a list of tools, or of one tool.
pub(super) fn read(json: &str, take: &mut Take<'_>) -> Found {
    let json = json.strip_prefix('\u{feff}').unwrap_or(json);
    if !is_value(json) {
        return Err(ToolSetError::saying(
            "the tools are not one JSON value, at most 128 levels deep",
        ));
    }
    let json = json.trim_ascii();
    if !json.starts_with('{') || has_type(json, "namespace") {
        return list(json, take);
    }
    let mut is_request = false;
    for path in LISTS {
        if let Some(tools) = path.iter().try_fold(json, |object, key| member(object, key)) {
            is_request = true;
            list(tools, take)?;
        }
    }
    for item in member(json, "input").into_iter().flat_map(elements) {
        if LOADING_ITEMS.iter().any(|name| has_type(item, name)) {
            member(item, "tools").map_or(Ok(()), |tools| list(tools, take))?;
        }
    }
    if is_request { Ok(()) } else { entry(json, take) }
}

fn list(tools: &str, take: &mut Take<'_>) -> Found {
    each(tools, &mut |tool| entry(tool, take))
}

/// Visits the items of a list. Gemini also takes one object in place of a list.
fn each(list: &str, visit: &mut dyn FnMut(&str) -> Found) -> Found {
    match list.as_bytes() {
        [b'[', ..] => elements(list).try_for_each(visit),
        [b'{', ..] => visit(list),
        b"null" => Ok(()),
        _ => Err(ToolSetError::saying("expected a request or a list of tools")),
    }
}

fn entry(tool: &str, take: &mut Take<'_>) -> Found {
    for functions in GEMINI_LISTS.iter().filter_map(|key| member(tool, key)) {
        each(functions, &mut |tool| function(NO_NAME, tool, true, take))?;
    }
    if has_type(tool, "namespace") {
        let (namespace, tools) = (name_of(tool)?, member(tool, "tools").unwrap_or("null"));
        return each(tools, &mut |tool| one_tool(namespace, tool, take));
    }
    match TOOLSETS.iter().find(|(start, _)| type_begins(tool, start)) {
        Some((_, namespace)) => toolset(namespace, tool, take),
        None => one_tool(NO_NAME, tool, take),
    }
}

/// Takes a bare name or a tool that the client runs, and skips a server's tool.
fn one_tool(namespace: &str, tool: &str, take: &mut Take<'_>) -> Found {
    if tool.starts_with('"') {
        return take(Declaration {
            namespace,
            name: tool,
            scope: Scope::Tool,
            schema: None,
            gemini: false,
        });
    }
    if !tool.starts_with('{') {
        return Err(ToolSetError::saying("a tool must be an object or a name"));
    }
    let wrapped = WRAPPERS.iter().find_map(|key| present(tool, key));
    let has_name = present(tool, "name").is_some();
    let is_client_s = match present(tool, "type") {
        None => has_name || schema_of(tool).is_some(),
        Some(_) if has_type(tool, "function") || has_type(tool, "custom") => true,
        Some(_) => has_name && CLIENT_TYPES.iter().any(|start| type_begins(tool, start)),
    };
    match wrapped.or(is_client_s.then_some(tool)) {
        Some(tool) => function(namespace, tool, false, take),
        None => Ok(()),
    }
}

fn function(namespace: &str, tool: &str, gemini: bool, take: &mut Take<'_>) -> Found {
    let (name, found) = (name_of(tool)?, schema_of(tool));
    let schema = found.map(|(key, schema)| match key {
        // Bedrock wraps it, and MCP does not.
        "inputSchema" => member(schema, "json").unwrap_or(schema),
        _ => schema,
    });
    let gemini = gemini && matches!(found, Some(("parameters", _)));
    take(Declaration { namespace, name, scope: Scope::Tool, schema, gemini })
}

/// A request does not list a toolset's members, but may switch some off.
fn toolset(namespace: &str, tool: &str, take: &mut Take<'_>) -> Found {
    let all = Declaration {
        namespace,
        name: NO_NAME,
        scope: Scope::AllMembers,
        schema: None,
        gemini: false,
    };
    take(all)?;
    let configs = member(tool, "configs").into_iter().flat_map(members);
    configs
        .filter(|(_, config)| member(config, "enabled") == Some("false"))
        .try_for_each(|(name, _)| take(Declaration { name, scope: Scope::Disabled, ..all }))
}

fn name_of(tool: &str) -> Result<&str, ToolSetError> {
    let name = member(tool, "name").filter(|name| name.starts_with('"') && *name != NO_NAME);
    name.ok_or_else(|| {
        ToolSetError::written(|words| {
            words.say("a tool has no name: ").value(tool);
        })
    })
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
