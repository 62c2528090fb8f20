//! A YAML or JSON document as a tree that remembers where each node stands in the text.

use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, StructureStyle};

/// Deeper nesting than any project has. It keeps the recursion off the end of the stack.
const MAX_DEPTH: usize = 200;

/// One node. Equality looks at the content only.
#[derive(Clone, Debug)]
pub struct Node {
    pub content: Content,
    /// Whether a collection is written with brackets.
    pub flow: bool,
    /// The node's bytes. A block collection ends with its last scalar.
    pub span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// A key with nothing after it.
    Empty,
    Scalar(String),
    Alias,
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.content == other.content
    }
}

impl Node {
    /// Reads the first document of `text`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut events = Vec::new();
        for event in Parser::new_from_str(text) {
            let (event, span) = event.map_err(|error| error.to_string())?;
            match event {
                Event::DocumentEnd => break,
                Event::StreamStart | Event::DocumentStart(..) | Event::Comment(..) => {}
                _ => events.push((event, span.byte_range().unwrap_or_default())),
            }
        }
        Self::next(&mut events.into_iter(), 0)?.map_err(|_| "the file is empty".to_owned())
    }

    /// The next node, or else the position at which the enclosing collection closes.
    fn next<'a>(
        events: &mut impl Iterator<Item = (Event<'a>, Range<usize>)>,
        depth: usize,
    ) -> Result<Result<Self, usize>, String> {
        if depth > MAX_DEPTH {
            return Err(format!("it is nested more than {MAX_DEPTH} levels deep"));
        }
        let Some((event, span)) = events.next() else { return Ok(Err(0)) };
        let leaf = |content| Ok(Ok(Self { content, flow: false, span: span.clone() }));
        let style = match &event {
            Event::Scalar(_, ScalarStyle::Plain, ..) if span.is_empty() => return leaf(Content::Empty),
            Event::Scalar(text, ..) => return leaf(Content::Scalar(text.to_string())),
            Event::Alias(_) => return leaf(Content::Alias),
            Event::SequenceStart(style, ..) | Event::MappingStart(style, ..) => *style,
            _ => return Ok(Err(span.start + 1)),
        };
        let mut children = Vec::new();
        let close = loop {
            match Self::next(events, depth + 1)? {
                Ok(child) => children.push(child),
                Err(close) => break close,
            }
        };
        let flow = style == StructureStyle::Flow;
        let end = if flow { close } else { children.last().map_or(span.end, |last| last.span.end) };
        let content = if matches!(event, Event::SequenceStart(..)) {
            Content::List(children)
        } else {
            let mut children = children.into_iter();
            Content::Map(std::iter::from_fn(|| children.next().zip(children.next())).collect())
        };
        Ok(Ok(Self { content, flow, span: span.start..end }))
    }

    pub fn text(&self) -> Option<&str> {
        if let Content::Scalar(text) = &self.content { Some(text) } else { None }
    }

    pub fn items(&self) -> &[Node] {
        if let Content::List(items) = &self.content { items } else { &[] }
    }

    pub fn pairs(&self) -> &[(Node, Node)] {
        if let Content::Map(pairs) = &self.content { pairs } else { &[] }
    }

    /// The key `name` of a map, with its value.
    pub fn pair(&self, name: &str) -> Option<&(Node, Node)> {
        self.pairs().iter().find(|(key, _)| key.text() == Some(name))
    }

    pub fn get(&self, name: &str) -> Option<&Node> {
        self.pair(name).map(|(_, value)| value)
    }

    /// Whether the node holds nothing.
    pub fn is_empty(&self) -> bool {
        !matches!(self.content, Content::Scalar(_) | Content::Alias) && self.items().len() + self.pairs().len() == 0
    }

    /// Runs `edit` on the value of `name`, and drops the key if that leaves it empty.
    pub fn prune(&mut self, name: &str, edit: impl Fn(&mut Node)) {
        if let Content::Map(pairs) = &mut self.content {
            pairs.retain_mut(|(key, value)| {
                key.text() != Some(name) || {
                    edit(value);
                    !value.is_empty()
                }
            });
        }
    }
}
