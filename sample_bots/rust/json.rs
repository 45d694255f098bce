//! A small JSON reader. A member that is not there reads as null: 0, "" or no items.

use std::ops::Index;

#[derive(Debug, PartialEq)]
pub enum Json {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    /// None for text that it cannot read.
    pub fn parse(line: &str) -> Option<Json> {
        Parser { rest: line }.value()
    }

    pub fn integer(&self) -> usize {
        match self {
            Json::Number(number) => *number as usize,
            _ => 0,
        }
    }

    pub fn text(&self) -> &str {
        match self {
            Json::Text(text) => text,
            _ => "",
        }
    }

    pub fn items(&self) -> &[Json] {
        match self {
            Json::Array(items) => items,
            _ => &[],
        }
    }

    pub fn texts(&self) -> Vec<&str> {
        self.items().iter().map(Json::text).collect()
    }
}

impl Index<&str> for Json {
    type Output = Json;

    fn index(&self, key: &str) -> &Json {
        let member = match self {
            Json::Object(members) => members.iter().find(|(name, _)| name == key),
            _ => None,
        };
        member.map_or(&Json::Null, |(_, value)| value)
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn value(&mut self) -> Option<Json> {
        if self.take("{") {
            self.sequence("}", Self::member).map(Json::Object)
        } else if self.take("[") {
            self.sequence("]", Self::value).map(Json::Array)
        } else if self.take("true") {
            Some(Json::Bool(true))
        } else if self.take("false") {
            Some(Json::Bool(false))
        } else if self.take("null") {
            Some(Json::Null)
        } else if self.rest.starts_with('"') {
            self.string().map(Json::Text)
        } else {
            let end = self.rest.find(|letter| !"+-.0123456789eE".contains(letter));
            let (number, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
            self.rest = rest;
            number.parse().ok().map(Json::Number)
        }
    }

    fn sequence<T>(&mut self, close: &str, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Some(items)
    }

    fn member(&mut self) -> Option<(String, Json)> {
        let key = self.string()?;
        self.expect(":")?;
        Some((key, self.value()?))
    }

    fn string(&mut self) -> Option<String> {
        self.expect("\"")?;
        let mut letters = self.rest.chars();
        let mut text = String::new();
        loop {
            text.push(match letters.next()? {
                '"' => break,
                '\\' => match letters.next()? {
                    'b' => '\x08',
                    'f' => '\x0c',
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'u' => {
                        // Half of a surrogate pair, which no request needs, becomes '?'.
                        let digits: String = letters.by_ref().take(4).collect();
                        char::from_u32(u32::from_str_radix(&digits, 16).ok()?).unwrap_or('?')
                    }
                    letter => letter,
                },
                letter => letter,
            });
        }
        self.rest = letters.as_str();
        Some(text)
    }

    /// Skips white space, and then the token if it comes next.
    fn take(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        let after = self.rest.strip_prefix(token);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.take(token).then_some(())
    }
}
