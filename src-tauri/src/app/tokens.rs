//! Tokens, as the window lists them. A secret reaches the page only when it is new.

use functray_base::{Error, Result, unix_now};
use functray_server::{
    Workspace,
    access::{IssuedToken, Rule, Rules, Token, TokenEdit, Verdict},
    store::activity::Activity,
    workspace::Snapshot,
};
use serde::Serialize;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct TokenView {
    id: String,
    name: String,
    rules: String,
    enabled: bool,
    expires: Option<i64>,
    last_used: Option<i64>,
    /// Why it cannot be used now.
    refusal: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NewToken {
    id: String,
    text: String,
    /// Whether it can be copied again later.
    kept: bool,
}

/// A `!` or `?` rule that matches nothing, so that what it guarded may have slipped past it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct StaleRule {
    token: String,
    rule: Rule,
}

pub(super) fn list(workspace: &Workspace) -> Result<Vec<TokenView>> {
    let uses = Activity::open(workspace.home()).and_then(|log| log.last_uses()).unwrap_or_default();
    let view = |token: &Token| TokenView {
        id: token.id.clone(),
        name: token.name.clone(),
        rules: token.rules.clone(),
        enabled: token.enabled,
        expires: token.expires,
        last_used: uses.get(&token.id).copied(),
        refusal: token.check_usable(unix_now()).err().map(|fault| fault.message),
    };
    Ok(workspace.current_blocking()?.state.tokens.iter().map(view).collect())
}

pub(super) fn create(workspace: &Workspace, edit: TokenEdit) -> Result<NewToken> {
    let name = edit.name.clone().unwrap_or_default();
    shown(workspace, workspace.store().create_token(&name, edit)?)
}

pub(super) fn shown(
    workspace: &Workspace,
    IssuedToken { id, text }: IssuedToken,
) -> Result<NewToken> {
    Ok(NewToken { id, text: text.expose().to_owned(), kept: workspace.store().uses_keychain()? })
}

pub(super) fn text(workspace: &Workspace, id: &str) -> Result<String> {
    let lost =
        "With no keychain, a token is shown only when it is made. Rotate it for a new secret.";
    let text = workspace.current_blocking()?.state.token(id)?.text();
    Ok(text.ok_or_else(|| Error::not_found(lost))?.expose().to_owned())
}

pub(super) fn stale_rules(snapshot: &Snapshot) -> Vec<StaleRule> {
    let mut stale = Vec::new();
    for token in snapshot.state.tokens.iter().filter(|it| it.check_usable(unix_now()).is_ok()) {
        let Ok(rules) = Rules::parse(&token.rules) else { continue };
        let guards = rules
            .explain(&snapshot.catalog)
            .unmatched
            .into_iter()
            .filter(|rule| rule.verdict != Verdict::Allow);
        stale.extend(guards.map(|rule| StaleRule { token: token.id.clone(), rule }));
    }
    stale
}
