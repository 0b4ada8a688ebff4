//! The outline of a `classdef` file.

use super::{
    Class, Function, Syntax, Token, keywords,
    token::{assignment, dotted_name, items, joined, split},
};

pub struct ClassDefinition<'s, 'a> {
    pub attributes: Attributes<'s, 'a>,
    /// With their packages.
    pub superclasses: Vec<String>,
    pub properties: Vec<ClassMember<'s, 'a>>,
    pub methods: Vec<ClassMember<'s, 'a>>,
    pub is_enumeration: bool,
}

pub struct ClassMember<'s, 'a> {
    pub name: String,
    /// Those of its block.
    pub attributes: Attributes<'s, 'a>,
    /// Nothing for a property, or for a method that is abstract or has a file of its own.
    pub function: Option<&'s Function<'a>>,
}

/// The parentheses after `classdef`, `properties` or `methods`.
#[derive(Clone, Copy)]
pub struct Attributes<'s, 'a>(&'s [Token<'a>]);

impl<'s, 'a> Attributes<'s, 'a> {
    /// The attributes that `tokens` begins with, and the tokens after them.
    fn split_off(tokens: &'s [Token<'a>]) -> (Self, &'s [Token<'a>]) {
        let open = tokens.first().filter(|first| first.text == "(");
        let (own, rest) = tokens.split_at(open.map_or(0, |open| open.reach + 1));
        (Self(own), rest)
    }

    /// Empty for an attribute that is given with no value.
    fn value(self, name: &str) -> Option<&'s [Token<'a>]> {
        let item =
            items(self.0).into_iter().find(|item| item[0].text.eq_ignore_ascii_case(name))?;
        Some(assignment(item).map_or(&[][..], |(_, value)| value))
    }

    /// For `Static`, `Abstract` and the like.
    pub fn has(self, name: &str) -> bool {
        self.value(name).is_some_and(|value| !matches!(&*joined(value), "false" | "0"))
    }

    /// Whether code outside the class may call the method, or read the property.
    pub fn is_public(self) -> bool {
        let mut limits = ["Access", "GetAccess"].into_iter().filter_map(|name| self.value(name));
        limits.all(|value| joined(value).trim_matches(['\'', '"']).eq_ignore_ascii_case("public"))
    }
}

impl<'a> Syntax<'a> {
    /// Nothing unless the file is a class's.
    pub fn class_definition(&self) -> Option<ClassDefinition<'_, 'a>> {
        let header = self.statements.first().filter(|_| self.is_class())?;
        let (attributes, heading) = Attributes::split_off(header.after_keyword());
        let names = split(heading, |token| matches!(token.text, "<" | "&"));
        let mut class = ClassDefinition {
            attributes,
            superclasses: names.iter().skip(1).map(|name| joined(dotted_name(name))).collect(),
            properties: Vec::new(),
            methods: Vec::new(),
            is_enumeration: false,
        };
        let mut block = None;
        let mut next = 1;
        while let Some(statement) = self.statements.get(next) {
            let at = next;
            next += 1;
            match (statement.keyword(), block) {
                (keyword, None) if keywords::closes(keyword) => break,
                (keyword, Some(_)) if keywords::closes(keyword) => block = None,
                ("function", _) => {
                    let function =
                        &self.functions[self.functions.partition_point(|it| it.header < at)];
                    next = function.after;
                    if let Some(("methods", attributes)) = block {
                        let name = function.name.clone();
                        class.methods.push(ClassMember {
                            name,
                            attributes,
                            function: Some(function),
                        });
                    }
                }
                (keyword @ ("properties" | "methods" | "events" | "enumeration"), None) => {
                    class.is_enumeration |= keyword == "enumeration";
                    block = Some((keyword, Attributes::split_off(statement.after_keyword()).0));
                }
                ("", Some(("properties", attributes))) => {
                    class.properties.extend(named(&statement.tokens, attributes));
                }
                ("", Some(("methods", attributes))) => {
                    let tokens = &statement.tokens[..];
                    let call = assignment(tokens).map_or(tokens, |(_, call)| call);
                    class.methods.extend(named(call, attributes));
                }
                _ => {}
            }
        }
        Some(class)
    }
}

fn named<'s, 'a>(tokens: &[Token], attributes: Attributes<'s, 'a>) -> Option<ClassMember<'s, 'a>> {
    let name = tokens.first().filter(|first| first.class == Class::Name)?.text.to_owned();
    Some(ClassMember { name, attributes, function: None })
}
