//! What Windows' OpenCL loader makes of `wgcl exec`'s variables.

use std::path::Path;
use std::process::Command;

/// The ids of the high and system integrity levels.
const ELEVATED: [&str; 2] = ["S-1-16-12288", "S-1-16-16384"];

/// What the user must be told before the program starts.
pub fn warning(driver: &Path) -> String {
    // A shell may have another `whoami` in its path.
    let whoami = Path::new(&std::env::var_os("SystemRoot").unwrap_or_default()).join(r"System32\whoami.exe");
    let groups = Command::new(whoami).arg("/groups").output().map(|output| output.stdout).unwrap_or_default();
    warning_for(&String::from_utf8_lossy(&groups), driver)
}

fn warning_for(groups: &str, driver: &Path) -> String {
    if groups.split_whitespace().any(|word| ELEVATED.contains(&word)) {
        return format!(
            "this shell is elevated, so Windows' OpenCL loader ignores OCL_ICD_FILENAMES and may not find wgcl. Use an \
             ordinary shell, or register the driver: reg add HKLM\\SOFTWARE\\Khronos\\OpenCL\\Vendors /v \"{}\" \
             /t REG_DWORD /d 0",
            driver.display()
        );
    }
    "Windows' OpenCL loader also lists every installed driver, so have the program choose the platform named wgcl"
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_elevated_shell_is_told_to_register_the_driver() {
        let warning = |label| warning_for(&format!("Everyone  S-1-1-0  Enabled\r\n{label}  \r\n"), Path::new("w.dll"));
        assert!(warning(r"Mandatory Label\High Mandatory Level  Label  S-1-16-12288").contains("/v \"w.dll\""));
        assert!(warning(r"Mandatory Label\Medium Mandatory Level  Label  S-1-16-8192").contains("every installed"));
    }
}
