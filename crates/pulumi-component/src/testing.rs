//! An engine in memory, for fast tests of components.

pub use crate::monitor::{Invocation, Registration};
use crate::{
    Constructed, Error, Id, Map, Package, Reference, Result, Stack, Urn, Value,
    component::Request,
    deployment::{Deployment, lock},
    monitor::{Monitor, Registered},
    wire,
};
use futures_util::future::{BoxFuture, FutureExt, ready};
use std::sync::{Arc, Mutex};

/// The other providers, as a test plays them.
pub trait Cloud: Send + Sync + 'static {
    /// The outputs of a custom resource, with its `id` among them unless it is not created.
    fn create(&self, registration: &Registration, preview: bool) -> Result<Map<Value>, String>;

    /// A function's result.
    fn invoke(&self, invocation: &Invocation) -> Result<Map<Value>, String>;
}

/// A resource that the engine has seen.
#[derive(Clone, Debug)]
pub struct Recorded {
    /// The resource as a value.
    pub reference: Reference,
    /// How it was registered.
    pub registration: Registration,
    /// Its outputs.
    pub outputs: Map<Value>,
}

/// Everything that the engine has seen, in order.
#[derive(Clone, Debug, Default)]
pub struct Journal {
    /// The resources.
    pub resources: Vec<Recorded>,
    /// The calls of functions.
    pub lookups: Vec<Invocation>,
    /// The warnings.
    pub warnings: Vec<String>,
}

struct Memory {
    stack: Stack,
    cloud: Arc<dyn Cloud>,
    journal: Mutex<Journal>,
    positions: Mutex<std::collections::HashMap<Urn, usize>>,
}

/// One preview or update of one stack.
pub struct Engine {
    package: Package,
    memory: Arc<Memory>,
    deployment: Arc<Deployment>,
    runtime: tokio::runtime::Runtime,
}

impl Engine {
    /// An engine that runs `package` against `cloud`.
    pub fn new(package: Package, stack: Stack, cloud: Arc<dyn Cloud>) -> std::io::Result<Self> {
        let memory =
            Arc::new(Memory { stack: stack.clone(), cloud, journal: Mutex::default(), positions: Mutex::default() });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        Ok(Self { package, deployment: Deployment::new(stack, memory.clone()), memory, runtime })
    }

    /// Constructs a component, or calls a method, with the default providers.
    pub fn construct(&self, token: &str, name: &str, inputs: Map<Value>) -> Result<Constructed> {
        self.construct_with(token, name, inputs, Map::new())
    }

    /// Constructs a component with providers, each as `URN::ID` under its package.
    pub fn construct_with(
        &self,
        token: &str,
        name: &str,
        inputs: Map<Value>,
        providers: Map<String>,
    ) -> Result<Constructed> {
        let mut request = Request { name: name.to_owned(), inputs, ..Request::default() };
        request.options.providers = providers;
        self.runtime.block_on(self.package.handle(token, self.deployment.clone(), request))
    }

    /// Registers a custom resource of the program's own.
    pub fn declare(&self, token: &str, name: &str, inputs: Map<Value>) -> Result<Urn> {
        let (type_token, name) = (token.to_owned(), name.to_owned());
        Ok(self.memory.add(Registration { type_token, name, inputs, custom: true, ..Registration::default() })?.urn)
    }

    /// The resource with this URN.
    pub fn resource(&self, urn: &Urn) -> Option<Recorded> {
        self.memory.find(urn)
    }

    /// What has happened so far.
    pub fn journal(&self) -> Journal {
        lock(&self.memory.journal).clone()
    }
}

/// The properties as they would come back from the real engine: secrets stay, dependencies do not.
fn stored(properties: &Map<Value>) -> Result<Map<Value>> {
    wire::decode(wire::encode(properties))
}

impl Memory {
    fn find(&self, urn: &Urn) -> Option<Recorded> {
        let position = *lock(&self.positions).get(urn)?;
        lock(&self.journal).resources.get(position).cloned()
    }

    fn add(&self, registration: Registration) -> Result<Registered> {
        let ancestors = registration.parent.as_ref().map(|parent| format!("{}$", parent.qualified_type()));
        let qualified_type = ancestors.unwrap_or_default() + &registration.type_token;
        let urn = Urn::new(&self.stack.name, &self.stack.project, &qualified_type, &registration.name);
        if self.find(&urn).is_some() {
            return Err(Error::Call(format!("duplicate resource URN {urn}")));
        }
        let outputs = match registration.custom {
            true => stored(&self.cloud.create(&registration, self.stack.preview).map_err(Error::Call)?)?,
            false => Map::new(),
        };
        let id = outputs.get("id").and_then(Value::as_str).unwrap_or_default().to_owned();
        let reference =
            Reference { urn: urn.clone(), id: if registration.custom { Id::of_custom(&id) } else { Id::None } };
        let mut journal = lock(&self.journal);
        lock(&self.positions).insert(urn.clone(), journal.resources.len());
        journal.resources.push(Recorded { reference, registration, outputs: outputs.clone() });
        Ok(Registered { urn, id, outputs, incomplete: false })
    }

    fn set_outputs(&self, urn: &Urn, outputs: &Map<Value>) -> Result<()> {
        let position = lock(&self.positions).get(urn).copied();
        let position = position.ok_or_else(|| Error::Call(format!("unknown resource {urn}")))?;
        lock(&self.journal).resources[position].outputs = stored(outputs)?;
        Ok(())
    }

    fn answer(&self, invocation: Invocation) -> Result<Map<Value>> {
        if invocation.token != "pulumi:pulumi:getResource" {
            lock(&self.journal).lookups.push(invocation.clone());
            return self.cloud.invoke(&invocation).map_err(Error::Call);
        }
        let urn = invocation.args.get("urn").and_then(Value::as_str).unwrap_or_default();
        let resource = urn.parse().ok().and_then(|urn| self.find(&urn));
        let outputs = resource.ok_or_else(|| Error::Call(format!("unknown resource {urn}")))?.outputs;
        let id = outputs.get("id").cloned().unwrap_or_else(|| "".into());
        Ok([("id".to_owned(), id), ("state".to_owned(), Value::Map(outputs))].into())
    }
}

impl Monitor for Memory {
    fn register(&self, registration: Registration) -> BoxFuture<'_, Result<Registered>> {
        ready(self.add(registration)).boxed()
    }

    fn register_outputs(&self, urn: Urn, outputs: Map<Value>) -> BoxFuture<'_, Result<()>> {
        ready(self.set_outputs(&urn, &outputs)).boxed()
    }

    fn invoke(&self, invocation: Invocation) -> BoxFuture<'_, Result<Map<Value>>> {
        ready(self.answer(invocation)).boxed()
    }

    fn warn(&self, _: Option<Urn>, message: String) -> BoxFuture<'_, Result<()>> {
        lock(&self.journal).warnings.push(message);
        ready(Ok(())).boxed()
    }
}
