//! The ways in which a cluster admits IAM principals.

use std::fmt;
use std::str::FromStr;

/// Text that names no authentication mode or entry type.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AuthenticationError {
    /// Not an [`AuthenticationMode`].
    #[error("an authentication mode is CONFIG_MAP, API_AND_CONFIG_MAP or API")]
    Mode,
    /// Not an [`EntryType`].
    #[error("an access entry type is a name such as STANDARD or EC2_LINUX")]
    EntryType,
}

/// Where a cluster looks principals up. The order is the only one in which a cluster can move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AuthenticationMode {
    /// In the `aws-auth` ConfigMap. This is what EKS picks by default.
    ConfigMap,
    /// In access entries, then in `aws-auth`.
    ApiAndConfigMap,
    /// In access entries.
    Api,
}

impl AuthenticationMode {
    /// Every mode, in order.
    pub const ALL: [Self; 3] = [Self::ConfigMap, Self::ApiAndConfigMap, Self::Api];

    /// The name that the EKS API takes.
    pub fn as_str(self) -> &'static str {
        ["CONFIG_MAP", "API_AND_CONFIG_MAP", "API"][self as usize]
    }

    /// Whether the cluster takes access entries.
    pub fn has_entries(self) -> bool {
        self != Self::ConfigMap
    }

    /// Whether the cluster reads `aws-auth`.
    pub fn has_config_map(self) -> bool {
        self != Self::Api
    }
}

impl FromStr for AuthenticationMode {
    type Err = AuthenticationError;

    fn from_str(text: &str) -> Result<Self, AuthenticationError> {
        Self::ALL.into_iter().find(|mode| mode.as_str().eq_ignore_ascii_case(text)).ok_or(AuthenticationError::Mode)
    }
}

impl fmt::Display for AuthenticationMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// Whom an access entry is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntryType {
    /// People and automation. This is the default.
    Standard,
    /// Amazon Linux and Bottlerocket nodes.
    Ec2Linux,
    /// Windows nodes.
    Ec2Windows,
    /// Fargate pods.
    FargateLinux,
    /// Nodes outside AWS.
    HybridLinux,
    /// Auto Mode nodes.
    Ec2,
    /// SageMaker HyperPod nodes.
    HyperpodLinux,
}

impl EntryType {
    /// Every type.
    pub const ALL: [Self; 7] = [
        Self::Standard,
        Self::Ec2Linux,
        Self::Ec2Windows,
        Self::FargateLinux,
        Self::HybridLinux,
        Self::Ec2,
        Self::HyperpodLinux,
    ];

    /// The name that the EKS API takes.
    pub fn as_str(self) -> &'static str {
        ["STANDARD", "EC2_LINUX", "EC2_WINDOWS", "FARGATE_LINUX", "HYBRID_LINUX", "EC2", "HYPERPOD_LINUX"]
            [self as usize]
    }
}

impl FromStr for EntryType {
    type Err = AuthenticationError;

    fn from_str(text: &str) -> Result<Self, AuthenticationError> {
        let named = Self::ALL.into_iter().find(|kind| kind.as_str().eq_ignore_ascii_case(text));
        named.ok_or(AuthenticationError::EntryType)
    }
}

impl fmt::Display for EntryType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_parse_in_any_case() {
        let modes = ["config_map", "Api_And_Config_Map", "API"].map(|name| name.parse::<AuthenticationMode>().unwrap());
        assert_eq!(modes, AuthenticationMode::ALL);
        let types = "standard ec2_linux ec2_windows fargate_linux hybrid_linux ec2 hyperpod_linux".split(' ');
        assert_eq!(types.map(|name| name.parse().unwrap()).collect::<Vec<EntryType>>(), EntryType::ALL);
        assert_eq!("LINUX".parse::<EntryType>(), Err(AuthenticationError::EntryType));
    }
}
