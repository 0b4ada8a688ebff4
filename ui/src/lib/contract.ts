// Generated from src-tauri/src/app/contract.rs by `cargo test`.

export type Agent = "claude-code" | "codex" | "opencode" | "generic";

/**
 * What agents are told of a tool's effects.
 */
export type Annotations = {
/**
 * The tool changes nothing.
 */
readOnlyHint: boolean,
/**
 * The tool may delete or overwrite.
 */
destructiveHint: boolean,
/**
 * Calling it twice does no more than calling it once.
 */
idempotentHint: boolean,
/**
 * The tool reaches outside this computer.
 */
openWorldHint: boolean, };

/**
 * What the user is asked.
 */
export type Approval = {
/**
 * The token's name.
 */
token: string,
/**
 * As indented JSON text, so that the window cannot round a number.
 */
arguments: string,
/**
 * What each handle, file and function among them stands for.
 */
references: Array<string>, };

export type CallFilter = {
/**
 * Found in the function, agent, arguments or result.
 */
text: string | null, token: string | null, outcome: Outcome | null, afterId: number | null, beforeId: number | null, limit: number | null, };

export type CallRecord = { id: number,
/**
 * Seconds since 1970.
 */
time: number, token: string | null, agent: string, function: string,
/**
 * JSON, unless it was cut for length; then it ends in `…`.
 */
arguments: string | null, outcome: Outcome, milliseconds: number,
/**
 * The start of the result.
 */
result: string | null, };

export type CallState = { "kind": "queued" } | { "kind": "awaiting-approval", approval: Approval, } | { "kind": "running" } | { "kind": "done" };

export type CallStatus = { id: number, function: string, agent: string, token: string | null,
/**
 * Seconds since 1970.
 */
started: number, state: CallState,
/**
 * The id of the job that it has become.
 */
job: string | null, };

/**
 * One agent, in one scope: the user's own file, or a project's.
 */
export type Card = { agent: Agent, title: string,
/**
 * Whether the agent seems to be installed.
 */
found: boolean, file: string, project: string | null, status: CardStatus,
/**
 * What the entry in the file says now.
 */
transport: Transport | null, mode: Mode | null, token: string | null, canUndo: boolean, };

export type CardStatus = { "kind": "connected" } | { "kind": "out-of-date", reason: string, } | { "kind": "not-connected" } | { "kind": "unreadable", reason: string, };

export type ConnectRequest = { agent: Agent, transport: Transport,
/**
 * Without one: basic up to 40 functions, search above.
 */
mode: Mode | null,
/**
 * A token's ID. Without one: the agent's own token, made with `func:*` on first use.
 */
token: string | null,
/**
 * The folder whose project file gets the entry. Without one: the user's own file.
 */
project: string | null, };

export type Document = { file: string, text: string,
/**
 * Of the file as it was read. A file that does not exist yet has none.
 */
version: string | null, };

/**
 * What runs MATLAB code.
 */
export type EngineChoice = "auto" | "matlab" | "octave";

export type EngineId = { "kind": "matlab" } | { "kind": "octave" } | { "kind": "python", source: string, scripts: boolean, };

/**
 * An engine is in the greatest state of its pools.
 */
export type EngineState = "stopped" | "idle" | "starting" | "busy";

export type EngineStatus = { id: EngineId, name: string, state: EngineState, waiting: number, };

/**
 * What failed, where, and what to do, with a code for callers that must react to the kind.
 */
export type Error = { code: ErrorCode, message: string, };

export type ErrorCode = "invalid" | "not-found" | "conflict" | "unauthorized" | "keychain" | "port-in-use" | "already-running" | "disconnected" | "engine" | "io";

/**
 * Says what to look at again. Nothing needs to poll.
 */
export type Event = "catalog" | "state" | "calls" | "engines" | "handles" | "history" | "show-window";

export type Expiry = "never" | { "at": number };

/**
 * What a set of rules makes of a catalog.
 */
export type Explanation = { functions: Array<RuleVerdict>, unmatched: Array<Rule>, };

export type FunctionDetail = { record: FunctionRecord, language: string, file: string, line: number, };

/**
 * A function as clients see it.
 */
export type FunctionRecord = { id: string, name: string, title: string, description: string, category: string, tags: Array<string>, inputSchema: object, annotations: Annotations, };

export type FunctionRow = { id: string, name: string, title: string, };

/**
 * A held value, as it is listed.
 */
export type HeldValue = { handle: string, class: string, size: Array<number>, bytes: number,
/**
 * The id of the function that it came from.
 */
from: string, token?: string, };

export type InstalledEngine = { name: string, program: string | null, };

export type JobState = "queued" | "awaiting-approval" | "running" | "done" | "failed" | "cancelled" | "interrupted";

export type JobStatus = {
/**
 * Its id.
 */
job: string, function: string, agent: string, token: string | null,
/**
 * Seconds since 1970.
 */
started: number, state: JobState,
/**
 * Seconds from its start until now, or until its end. A crash leaves that unknown.
 */
elapsed: number | null,
/**
 * The last line that it printed, or what it waits for. Only its own process knows.
 */
output: string, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Language = "matlab" | "octave" | "python";

/**
 * An entry of the same name in another of the agent's files.
 */
export type LayerConflict = { file: string,
/**
 * The effect, and the fix.
 */
message: string,
/**
 * The two entries together would stop the agent from starting, so connecting is refused.
 */
breaksAgent: boolean, };

export type Memory = {
/**
 * The user finished or skipped the first steps.
 */
welcomed: boolean,
/**
 * The editor's unsaved text.
 */
draft: Document | null,
/**
 * Unsaved rules, each after its token's id.
 */
rules: Array<[string, string]>, };

export type Message = { "kind": "reply", id: number, value: JsonValue, } | { "kind": "failure", id: number, error: Error, } | { "kind": "news", news: News, };

/**
 * How a caller's functions are offered as tools.
 */
export type Mode = "basic" | "list" | "search";

export type NewToken = { id: string, text: string,
/**
 * Whether it can be copied again later.
 */
kept: boolean, };

export type News = { "kind": "changed", topics: Array<Event>, } | { "kind": "progress", call: number, text: string, } | { "kind": "connect", agent: Agent, } | { "kind": "activity" } | { "kind": "quit" };

export type Notice = { title: string, body: string, };

/**
 * How a call ended.
 */
export type Outcome = "ok" | "failed" | "refused" | "cancelled" | "timed-out";

export type Overview = { address: string, functions: number, sources: Array<SourceView>, staleRules: Array<StaleRule>,
/**
 * The MATLAB MCP Host's files that are not yet saved as sources.
 */
importable: Array<Source>, };

export type ParameterForm = {
/**
 * Its name in the text, so that a renamed parameter keeps the fields that the form lacks.
 */
was: string | null, name: string,
/**
 * Empty where the schema has no single type.
 */
kind: string, description: string,
/**
 * A string as itself and anything else as JSON, as typed: the window's numbers lose digits.
 */
default: string, required: boolean, named: boolean, };

/**
 * What connecting would do. Making one changes nothing, and makes no token.
 */
export type Preview = { file: string,
/**
 * A diff with secrets masked. Empty when the file would not change.
 */
diff: string, mode: Mode,
/**
 * The token's ID, or none when connecting will make the agent's own token.
 */
token: string | null,
/**
 * How many functions the token reaches.
 */
functions: number, conflicts: Array<LayerConflict>,
/**
 * What is left for the user to do, such as setting a variable or trusting the project.
 */
notes: Array<string>,
/**
 * The entry as it was seen. Connecting with it refuses an entry that has changed since.
 */
fingerprint: string, };

/**
 * Something in a user's file that keeps a function from being served as it was meant.
 */
export type Problem = { file: string,
/**
 * Counted from 1.
 */
line: number | null,
/**
 * A whole sentence.
 */
cause: string,
/**
 * A whole sentence.
 */
fix: string, };

export type PythonEnvironment = { label: string, path: string, };

export type Replies = { start: null, quit: null, restart: null, copy: null, starts_at_login: boolean, start_at_login: null, memory: Memory, end_welcome: null, keep_draft: null, keep_rules: null, interpreters: Array<PythonEnvironment>, warnings: Array<string>, dismiss_warning: null, open_log: null, copy_diagnostics: null, open_document: Document, save_document: Document, check_document: Array<Problem>, tool_forms: Array<ToolForm>, add_tool: string, remove_tool: string, change_tool: string, functions_in: Array<string>, add_function: string, overview: Overview, reload: Notice, functions_by_source: Array<Array<FunctionRow>>, search: Array<FunctionRow>, function: FunctionDetail, suggest_source: Source, preview_source: SourcePreview, left_out: Array<string>, put_source: null, remove_source: null, add_examples: null, tokens: Array<TokenView>, create_token: NewToken, edit_token: null, rotate_token: NewToken, revoke_token: null, copy_token: null, explain_rules: Explanation, agent_cards: Array<Card>, preview_connection: Preview, copy_snippet: null, undo: null, disconnect: null, history: Array<CallRecord>, clear_history: null, settings: Settings, env_names: Array<string>, set_env: null, remove_env: null, installed_engines: Array<InstalledEngine>, submit: number, wait: TryResult, cancel: null, calls: Array<CallStatus>, stop_call: null, jobs: Array<JobStatus>, stop_job: null, job_result: TryResult | null, approve: null, held: Array<HeldValue>, release: string, connect: Report, mend: Report, save_settings: null, engines: Array<EngineStatus>, stop_engine: null, start_engine: null, };

/**
 * What connecting did.
 */
export type Report = { file: string, changed: boolean, mode: Mode, token: string, functions: number, trial: Trial, notes: Array<string>, };

export type Request = { "action": "start", port: number | null, } | { "action": "quit", } | { "action": "restart", } | { "action": "copy", text: string, } | { "action": "starts_at_login", } | { "action": "start_at_login", on: boolean, } | { "action": "memory", } | { "action": "end_welcome", } | { "action": "keep_draft", draft: Document | null, } | { "action": "keep_rules", rules: Array<[string, string]>, } | { "action": "interpreters", near: string, } | { "action": "warnings", } | { "action": "dismiss_warning", text: string, } | { "action": "open_log", } | { "action": "copy_diagnostics", } | { "action": "open_document", file: string, } | { "action": "save_document", document: Document, } | { "action": "check_document", document: Document, } | { "action": "tool_forms", text: string, } | { "action": "add_tool", text: string, } | { "action": "remove_tool", text: string, index: number, } | { "action": "change_tool", text: string, index: number, tool: ToolForm, } | { "action": "functions_in", code: string, } | { "action": "add_function", file: string, text: string, code: string, name: string, } | { "action": "overview", } | { "action": "reload", } | { "action": "functions_by_source", } | { "action": "search", query: string, } | { "action": "function", id: string, } | { "action": "suggest_source", path: string, } | { "action": "preview_source", source: Source, } | { "action": "left_out", source: Source, } | { "action": "put_source", source: Source, } | { "action": "remove_source", path: string, } | { "action": "add_examples", } | { "action": "tokens", } | { "action": "create_token", edit: TokenEdit, } | { "action": "edit_token", id: string, edit: TokenEdit, } | { "action": "rotate_token", id: string, } | { "action": "revoke_token", id: string, } | { "action": "copy_token", id: string, } | { "action": "explain_rules", rules: string, } | { "action": "agent_cards", project: string | null, } | { "action": "preview_connection", request: ConnectRequest, } | { "action": "copy_snippet", request: ConnectRequest, } | { "action": "undo", agent: Agent, project: string | null, } | { "action": "disconnect", agent: Agent, project: string | null, } | { "action": "history", filter: CallFilter, } | { "action": "clear_history", } | { "action": "settings", } | { "action": "env_names", } | { "action": "set_env", name: string, value: string, } | { "action": "remove_env", name: string, } | { "action": "installed_engines", } | { "action": "submit", id: string, json: string, } | { "action": "wait", call: number, } | { "action": "cancel", call: number, } | { "action": "calls", } | { "action": "stop_call", call: number, } | { "action": "jobs", } | { "action": "stop_job", job: string, } | { "action": "job_result", job: string, } | { "action": "approve", call: number, allow: boolean, } | { "action": "held", } | { "action": "release", handle: string, } | { "action": "connect", request: ConnectRequest, fingerprint: string, } | { "action": "mend", agent: Agent, project: string | null, } | { "action": "save_settings", settings: Settings, } | { "action": "engines", } | { "action": "stop_engine", id: EngineId, } | { "action": "start_engine", id: EngineId, };

export type Rule = {
/**
 * Counted from 1.
 */
line: number, text: string, verdict: Verdict, };

export type RuleVerdict = { id: string, verdict: Verdict,
/**
 * The rule that decided. With none, the function is denied.
 */
rule: Rule | null, };

/**
 * The user's choices that are no secret.
 */
export type Settings = { port: number, engine: EngineChoice, matlabRoot: string | null, startMatlabEarly: boolean,
/**
 * Runs in the base workspace when MATLAB or Octave starts.
 */
startupCode: string,
/**
 * Where calls run, in place of their source's folder.
 */
workingFolder: string | null,
/**
 * Where `$file` may read and `save` may write, beside the working folder.
 */
dataFolders: Array<string>,
/**
 * In bytes of JSON. A larger value gives way to summaries.
 */
resultLimit: number, history: boolean,
/**
 * Whether the history holds arguments and results.
 */
recordArguments: boolean, };

/**
 * A file, a folder or a module that the user wants served.
 */
export type Source = { kind: SourceKind,
/**
 * For a module, where it was last found: a package's folder, or a file.
 */
path: string,
/**
 * The dotted name, for the kind `Module` alone.
 */
module: string | null,
/**
 * Replaces the folder's name in ids.
 */
set: string | null, category: string | null, python: string | null,
/**
 * How many of its calls may overlap.
 */
workers: number | null,
/**
 * What its `.m` files are written for: MATLAB or Octave. With none, the files must show it.
 */
language: Language | null,
/**
 * Off in a source that was saved without it, so that an upgrade lets no token reach more.
 */
classes: boolean,
/**
 * Globs. With any, only the files that match one are served.
 */
include: Array<string>,
/**
 * Globs for the files that are not served, though served code can call them.
 */
exclude: Array<string>,
/**
 * Folders for the engine's path, which are watched and not served.
 */
dependencies: Array<string>, };

/**
 * Always chosen by the user, so that a typo in a file can never widen what is served.
 */
export type SourceKind = "extension-file" | "scripts" | "functions" | "module";

export type SourcePreview = { leftOut: Array<string>, functions: Array<FunctionRow>, problems: Array<Problem>, };

export type SourceView = { source: Source, functions: number, problems: Array<Problem>,
/**
 * Choosing the source's language would settle some of the problems.
 */
needsLanguage: boolean,
/**
 * How many classes it leaves out because it has them turned off.
 */
withheldClasses: number, };

/**
 * A `!` or `?` rule that matches nothing, so that what it guarded may have slipped past it.
 */
export type StaleRule = { token: string, rule: Rule, };

/**
 * What is shown in place of an object or a large value.
 */
export type SummaryView = { class: string, size: Array<number>,
/**
 * Each name with its JSON, as text so that the window cannot round a number.
 */
facts: Array<[string, string]>, };

/**
 * The fields to change. The others stay.
 */
export type TokenEdit = { name: string | null, rules: string | null, enabled: boolean | null, expires: Expiry | null, };

export type TokenView = { id: string, name: string, rules: string, enabled: boolean, expires: number | null, lastUsed: number | null,
/**
 * Why it cannot be used now.
 */
refusal: string | null, };

export type ToolForm = { name: string, title: string, description: string, category: string, tags: Array<string>,
/**
 * Empty where the file leaves it out.
 */
language: string, function: string,
/**
 * In the order of the call.
 */
parameters: Array<ParameterForm>, outputs: Array<string>, timeout: number | null, annotations: Annotations, };

export type Transport = "stdio" | "http";

/**
 * The outcome of starting an entry as the agent would, and listing its tools.
 */
export type Trial = { "kind": "listed", tools: number, } | { "kind": "failed", cause: string, };

export type TryResult = { failed: boolean,
/**
 * The output, then the error, or the value unless it is summarised.
 */
texts: Array<string>,
/**
 * The name under which the value stays in its engine.
 */
handle: string | null, summary: SummaryView | null,
/**
 * PNG files in base64.
 */
figures: Array<string>, milliseconds: number | null, };

/**
 * The greater is the stricter.
 */
export type Verdict = "allow" | "ask" | "deny";
