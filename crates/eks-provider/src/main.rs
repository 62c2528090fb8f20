//! The plugin that the Pulumi engine starts.

fn main() -> std::process::ExitCode {
    pulumi_component::serve(eks_provider::package())
}
