//! Calling the functions of other providers.

use crate::{Decode, Decoder, Encode, Encoder, Error, Map, Marks, Output, Result, Scope, Value, monitor::Invocation};
use futures_util::future::join_all;

/// The arguments of another provider's function.
pub trait Lookup: Encode {
    /// The function.
    const TOKEN: &'static str;
    /// The version of the plugin that serves it.
    const VERSION: &'static str;
    /// The part of its result that is used.
    type Reply: Decode + Clone;
}

#[derive(Clone, Copy, PartialEq)]
enum Reuse {
    /// Any earlier answer, a failure too.
    Any,
    /// An earlier success.
    Success,
    /// No earlier answer, and this one is not kept.
    Never,
}

/// Every lookup starts once its arguments are settled, and gives an unknown result if one of them is unknown.
impl Scope {
    /// Looks something up. Whatever uses the result fails if the lookup does.
    pub fn lookup<L: Lookup>(&self, args: L) -> Output<L::Reply> {
        self.attempt(args).and_then(|reply| match reply {
            Ok(reply) => reply.clone().into(),
            Err(reason) => Output::failed(Error::Call(reason.clone())),
        })
    }

    /// Looks something up, and gives the provider's message if that fails.
    pub fn attempt<L: Lookup>(&self, args: L) -> Output<Result<L::Reply, String>> {
        self.typed(args, Reuse::Success)
    }

    /// Looks up something that is only good to know: a failure gives none.
    pub fn advise<L: Lookup>(&self, args: L) -> Output<Option<L::Reply>> {
        self.typed(args, Reuse::Any).map(|reply| reply.clone().ok())
    }

    /// Like [`advise`](Self::advise), for something that this run is about to change.
    pub fn advise_before_change<L: Lookup>(&self, args: L) -> Output<Option<L::Reply>> {
        self.typed(args, Reuse::Never).map(|reply| reply.clone().ok())
    }

    fn typed<L: Lookup>(&self, args: L, reuse: Reuse) -> Output<Result<L::Reply, String>> {
        let invocation = Invocation { token: L::TOKEN, version: L::VERSION, ..Invocation::default() };
        let reply = self.construction.spawn(self.clone().invoke(invocation, Box::new(args), reuse));
        reply.and_then(|reply| match reply.as_ref().map(Decoder::run::<Output<L::Reply>>) {
            Ok((Some(reply), problems)) if problems.is_empty() => reply.map(|reply| Ok(reply.clone())),
            Ok(_) => Err(format!("{} gave a result of an unexpected shape", L::TOKEN)).into(),
            Err(reason) => Err(reason.clone()).into(),
        })
    }

    async fn invoke(
        self,
        mut invocation: Invocation,
        args: Box<dyn Encode>,
        reuse: Reuse,
    ) -> Result<Output<Result<Value, String>>> {
        let args = Encoder::settle(&*args).await?;
        let marks = args.all_marks();
        let (Value::Map(plain), false) = (unmarked(&args), args.has_unknown()) else {
            return Ok(Output::new(None, marks));
        };
        let (token, deployment) = (invocation.token, &self.construction.deployment);
        invocation.args = plain;
        invocation.provider = self.provider_for(token).settle().await?.cloned().unwrap_or_default();
        let reply = match reuse {
            Reuse::Never => deployment.invoke(invocation),
            _ => deployment.invoke_once(invocation, reuse == Reuse::Success),
        };
        let result = match reply.await {
            // A provider whose configuration is unknown answers with nothing.
            Ok(result) if result.is_empty() => None,
            Ok(result) => Some(Ok(Value::Map((*result).clone()))),
            Err(Error::Call(_)) if reuse == Reuse::Success && self.awaits_creation(&marks).await => None,
            Err(Error::Call(_)) if marks.secret => Some(Err(format!("{token} failed for an argument that is secret"))),
            Err(Error::Call(reason)) => Some(Err(reason)),
            Err(error) => return Err(error),
        };
        Ok(Output::new(result, marks))
    }

    /// Whether, in a preview, a value comes from a resource that may not exist yet. Its name can be known all the same.
    async fn awaits_creation(&self, marks: &Marks) -> bool {
        let deployment = &self.construction.deployment;
        let sources = marks.dependencies.iter().filter(|urn| deployment.stack.preview && deployment.holds(urn));
        let has_id = |reply: &Map<Value>| reply.get("id").and_then(Value::as_str).is_some_and(|id| !id.is_empty());
        join_all(sources.map(|urn| deployment.resource(urn))).await.iter().flatten().any(|reply| !has_id(reply))
    }
}

fn unmarked(value: &Value) -> Value {
    match value.bare() {
        Value::List(items) => Value::List(items.iter().map(unmarked).collect()),
        Value::Map(map) => Value::Map(map.iter().map(|(key, item)| (key.clone(), unmarked(item))).collect()),
        bare => bare.clone(),
    }
}
