use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use functray_base::{Home, unix_now};
use functray_server::{
    access::{Expiry, Rules, Token, TokenEdit},
    store::{Store, activity::Activity},
};

use crate::terminal::{say, table, time};

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Make a token, and print it
    Create {
        name: String,
        #[command(flatten)]
        terms: Terms,
    },
    /// List the tokens, without their secrets
    List,
    /// Show a token, its rules and, if the home keeps it, its secret
    Show { id: String },
    /// Change a token. Rules given here replace all of its rules.
    Edit {
        id: String,
        #[arg(long)]
        name: Option<String>,
        /// Switch it on
        #[arg(long, alias = "on", conflicts_with = "disable")]
        enable: bool,
        /// Switch it off, keeping its secret and rules
        #[arg(long, alias = "off")]
        disable: bool,
        #[command(flatten)]
        terms: Terms,
    },
    /// Give a token a new secret, and print it
    Rotate { id: String },
    /// Delete a token
    Revoke { id: String },
}

#[derive(Args)]
pub struct Terms {
    /// Such as 'category:math' or '!func:lab__rig.*'. The first that matches decides.
    #[arg(long = "rule", value_name = "RULE")]
    rules: Vec<String>,
    /// Such as 30d or 12h, or never
    #[arg(long, value_name = "TIME", value_parser = |text: &str| Expiry::parse(text, unix_now()))]
    expires: Option<Expiry>,
}

impl From<Terms> for TokenEdit {
    fn from(terms: Terms) -> Self {
        Self {
            rules: (!terms.rules.is_empty()).then(|| terms.rules.join("\n")),
            expires: terms.expires,
            ..Self::default()
        }
    }
}

pub fn run(command: TokenCommand, home: &Home) -> Result<()> {
    let store = Store::new(home.clone());
    let last_uses =
        || Activity::open(home).and_then(|activity| activity.last_uses()).unwrap_or_default();
    match command {
        TokenCommand::Create { name, terms } => {
            let rules = Rules::parse(&terms.rules.join("\n"))?;
            let issued = store.create_token(&name, terms.into())?;
            if !rules.allow_anything() {
                tracing::warn!(
                    "With no rule that allows a function, this token allows nothing. Add one with: functray token edit {} --rule \"func:*\"",
                    issued.id
                );
            }
            say(issued.text.expose())
        }
        TokenCommand::List => {
            let (state, last_uses) = (store.load()?, last_uses());
            let rows = state.tokens.iter().map(|token| facts(token, last_uses.get(&token.id)));
            table([HEADINGS.map(str::to_uppercase)].into_iter().chain(rows))
        }
        TokenCommand::Show { id } => {
            let state = store.load()?;
            let token = state.token(&id)?;
            let text =
                token.text().map_or("not kept, as this home has no keychain".to_owned(), |text| {
                    text.expose().to_owned()
                });
            let facts = HEADINGS.into_iter().zip(facts(token, last_uses().get(&token.id)));
            let facts = facts.chain([("created", time(token.created)), ("token", text)]);
            table(
                facts
                    .chain(token.rules.lines().map(|rule| ("rule", rule.to_owned())))
                    .map(|(name, value)| [name.to_owned(), value]),
            )
        }
        TokenCommand::Edit { id, name, enable, disable, terms } => {
            let edit =
                TokenEdit { name, enabled: (enable || disable).then_some(enable), ..terms.into() };
            let changes_nothing =
                matches!(edit, TokenEdit { name: None, rules: None, enabled: None, expires: None });
            ensure!(
                !changes_nothing,
                "Say what to change with --rule, --expires, --name, --enable or --disable."
            );
            Ok(store.edit_token(&id, edit)?)
        }
        TokenCommand::Rotate { id } => say(store.rotate_token(&id)?.text.expose()),
        TokenCommand::Revoke { id } => Ok(store.revoke_token(&id)?),
    }
}

const HEADINGS: [&str; 5] = ["id", "name", "state", "expires", "last used"];

fn facts(token: &Token, last_use: Option<&i64>) -> [String; 5] {
    let state = match token.check_usable(unix_now()) {
        Ok(()) => "on",
        Err(_) if token.enabled => "expired",
        Err(_) => "off",
    };
    let or_never = |seconds: Option<i64>| seconds.map_or("never".to_owned(), time);
    [
        token.id.clone(),
        token.name.clone(),
        state.to_owned(),
        or_never(token.expires),
        or_never(last_use.copied()),
    ]
}
