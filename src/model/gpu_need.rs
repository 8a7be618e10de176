use std::{fmt, str::FromStr};

/// What an entry needs: some whole GPUs, or a share of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GpuNeed {
    pub count: u16,
    /// Of each GPU.
    pub percent: u8,
}

impl GpuNeed {
    pub const FORMS: &str = "a number of GPUs up to 1024, or a share of one from 0.01, such as 0.25";

    pub fn is_shared(self) -> bool {
        self.percent < 100
    }
}

impl FromStr for GpuNeed {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text.parse(), text.parse::<f64>()) {
            (Ok(count @ ..=1024), _) => Ok(Self { count, percent: 100 }),
            // Rounded down, so that three entries of 0.334 still fit on one GPU.
            (_, Ok(share @ 0.01..=1.0)) => Ok(Self { count: 1, percent: (share * 100.0 + 1e-9) as u8 }),
            _ => Err(format!("write {}", Self::FORMS)),
        }
    }
}

impl fmt::Display for GpuNeed {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        (f64::from(self.count) * f64::from(self.percent) / 100.0).fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_whole_gpus_or_a_share_of_one() {
        for text in ["0", "1", "8", "0.01", "0.29", "0.5"] {
            assert_eq!(text.parse::<GpuNeed>().unwrap().to_string(), text);
        }
        for text in ["", "-1", "1.5", "0.001", "2000", "nan", "all"] {
            assert!(text.parse::<GpuNeed>().is_err(), "{text}");
        }
    }
}
