use functray_data_files::*;
fn main() {
    let a: Vec<String> = std::env::args().collect();
    let t = std::time::Instant::now();
    let name = a.get(3).map(|s| s.as_str());
    let v = read(a[2].as_ref(), name.filter(|_| a[1] != "copy")).unwrap_or_else(|e| {
        eprintln!("{e}");
        std::process::exit(1)
    });
    match &*a[1] {
        "show" => println!("{v}"),
        "time" => println!("{:?} {}", t.elapsed(), v.row_count()),
        _ => {
            if let Err(e) = DataFolders::new(["/tmp"]).save(&a[3], &v) {
                eprintln!("{e}");
                std::process::exit(1)
            }
        }
    }
}
