//! A resource monitor and an engine that note their requests, and a plugin that is connected to them.

use crate::{
    Urn,
    grpc::{
        process::service,
        proto::{
            self,
            engine_server::{Engine, EngineServer},
            resource_monitor_server::{ResourceMonitor, ResourceMonitorServer},
            resource_provider_client::ResourceProviderClient,
        },
    },
    tests::{
        notation::{map, show},
        site::{self, Script},
    },
    wire,
};
use prost::bytes::Bytes;
use serde_json::{Value as Json, json};
use std::sync::{Arc, Mutex, MutexGuard};
use tokio::sync::Notify;
use tonic::{
    Request, Response, Status,
    transport::{Channel, Server, server::TcpIncoming},
};

type Reply<T> = Result<Response<T>, Status>;

#[derive(Default)]
pub struct Seen {
    pub registrations: Vec<proto::RegisterResourceRequest>,
    pub outputs: Vec<proto::RegisterResourceOutputsRequest>,
    pub reads: Vec<proto::ReadResourceRequest>,
    pub invokes: Vec<proto::ResourceInvokeRequest>,
    pub logs: Vec<proto::LogRequest>,
}

/// The last word of a resource's name decides its fate. One named `held` announces itself, then waits for `release`.
#[derive(Default)]
pub struct Fake {
    seen: Mutex<Seen>,
    pub held: Notify,
    pub release: Notify,
}

impl Fake {
    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap()
    }
}

pub fn encoded(json: Json) -> Bytes {
    wire::encode(&map(json))
}

pub fn shown(properties: &Option<Bytes>) -> String {
    show(&wire::decode(properties.clone().unwrap()).unwrap())
}

#[tonic::async_trait]
impl ResourceMonitor for Fake {
    async fn register_resource(
        &self,
        request: Request<proto::RegisterResourceRequest>,
    ) -> Reply<proto::RegisterResourceResponse> {
        let request = request.into_inner();
        self.seen().registrations.push(request.clone());
        let urn = Urn::new("dev", "shop", &request.r#type, &request.name).to_string();
        let mut reply = proto::RegisterResourceResponse { urn, ..Default::default() };
        match request.name.rsplit('-').next().unwrap() {
            "failed" => reply.set_result(proto::Result::Fail),
            "skipped" => reply.set_result(proto::Result::Skip),
            "untargeted" => {}
            "refused" => return Err(Status::unknown("the engine says no")),
            "stopped" => return Err(Status::unavailable("resource monitor shut down")),
            "nameless" => reply.urn.clear(),
            "held" => {
                self.held.notify_one();
                self.release.notified().await;
            }
            _ => (reply.id, reply.object) = (format!("{}-id", request.name), request.object.unwrap()),
        }
        Ok(reply.into())
    }

    async fn register_resource_outputs(&self, request: Request<proto::RegisterResourceOutputsRequest>) -> Reply<()> {
        self.seen().outputs.push(request.into_inner());
        Ok(().into())
    }

    async fn read_resource(&self, request: Request<proto::ReadResourceRequest>) -> Reply<proto::ReadResourceResponse> {
        let urn = Urn::new("dev", "shop", &request.get_ref().r#type, &request.get_ref().name).to_string();
        self.seen().reads.push(request.into_inner());
        Ok(proto::ReadResourceResponse { urn, properties: encoded(json!({"arn": "read-arn"})) }.into())
    }

    async fn invoke(&self, request: Request<proto::ResourceInvokeRequest>) -> Reply<proto::ResourceInvokeResponse> {
        let arguments = shown(&request.get_ref().args);
        self.seen().invokes.push(request.into_inner());
        let mut reply = proto::ResourceInvokeResponse::default();
        match arguments.as_str() {
            "{name: 'denied'}" => return Err(Status::unknown("access denied")),
            "{name: 'wrong'}" => reply.failures.push(proto::CheckFailure { reason: "no".into(), ..Default::default() }),
            _ => reply.r#return = encoded(json!({"found": "it", "state": {"result": "stored"}})),
        }
        Ok(reply.into())
    }
}

#[tonic::async_trait]
impl Engine for Fake {
    async fn log(&self, request: Request<proto::LogRequest>) -> Reply<()> {
        self.seen().logs.push(request.into_inner());
        Ok(().into())
    }
}

pub struct Plugin {
    pub client: ResourceProviderClient<Channel>,
    pub fake: Arc<Fake>,
    pub monitor_address: String,
    pub engine_address: String,
}

fn listen() -> (TcpIncoming, String) {
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap().with_nodelay(Some(true));
    let address = incoming.local_addr().unwrap().to_string();
    (incoming, address)
}

impl Plugin {
    pub async fn start() -> Self {
        let (fake, (incoming, monitor_address), (plugin, plugin_address)) =
            (Arc::new(Fake::default()), listen(), listen());
        let monitor = ResourceMonitorServer::from_arc(fake.clone()).max_decoding_message_size(usize::MAX);
        let (logger, engine_address) = listen();
        tokio::spawn(Server::builder().serve_with_incoming(monitor, incoming));
        tokio::spawn(Server::builder().serve_with_incoming(EngineServer::from_arc(fake.clone()), logger));
        tokio::spawn(Server::builder().serve_with_incoming(service(site::package(), None), plugin));
        let channel = Channel::from_shared(format!("http://{plugin_address}")).unwrap();
        // As in the engine, longer trailers end the call.
        let channel = channel.http2_max_header_list_size(8 << 10).connect().await.unwrap();
        let client = ResourceProviderClient::new(channel).max_decoding_message_size(usize::MAX);
        Self { client, fake, monitor_address, engine_address }
    }

    /// A request for the site `s`.
    pub fn request(&self, script: Script, inputs: Json) -> proto::ConstructRequest {
        proto::ConstructRequest {
            project: "shop".to_owned(),
            stack: "dev".to_owned(),
            monitor_endpoint: self.monitor_address.clone(),
            r#type: site::SITE.to_owned(),
            name: "s".to_owned(),
            inputs: wire::encode(&site::inputs(script, inputs)),
            ..Default::default()
        }
    }

    pub async fn construct(&self, request: proto::ConstructRequest) -> Result<proto::ConstructResponse, Status> {
        self.client.clone().construct(request).await.map(Response::into_inner)
    }

    pub async fn run(&self, script: Script, inputs: Json) -> Result<proto::ConstructResponse, Status> {
        self.construct(self.request(script, inputs)).await
    }
}
