//! Has the linker and the loader find libperfhost in the tree that this example was installed with.

fn main() {
    let lib = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../../lib");
    if let Ok(lib) = lib.canonicalize() {
        println!("cargo:rustc-link-search={}", lib.display());
        println!("cargo:rustc-link-arg=-Wl,-rpath,{}", lib.display());
    }
}
