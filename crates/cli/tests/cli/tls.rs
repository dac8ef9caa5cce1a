//! `https://` and `wss://`, through nginx on loopback with a certificate that the test makes.

use crate::Folder;
use crate::nginx::Nginx;
use crate::serving::Served;
use std::process::Command;

/// Makes `NAME.pem` and `NAME.key`.
fn certificate(folder: &Folder, name: &str, more: &str) {
    let line = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN={name} \
         -keyout {name}.key -out {name}.pem {more}"
    );
    let mut openssl = Command::new("openssl");
    let output = openssl.args(line.split_whitespace()).current_dir(folder.path("")).output();
    let output = output.expect("openssl is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs nginx and openssl; `cargo xtask test` runs it where nginx is installed"]
fn nginx_adds_tls_to_a_world_and_to_a_live_server() {
    let folder = crate::http::site();
    certificate(&folder, "studio", "");
    certificate(&folder, "stranger", "");
    let leaf = "-addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1";
    certificate(&folder, "site", &format!("-CA studio.pem -CAkey studio.key {leaf}"));
    folder.ok("new live.tcw --hills 4e6");
    folder.write("plain.tcw", folder.read("live.tcw"));
    let server = Served::new(&folder, "live.tcw --listen 0 --token sesame");
    let behind = server.url.split('/').nth(2).unwrap();
    let settings = format!(
        "ssl; ssl_certificate site.pem; ssl_certificate_key site.key; root site;
        location /valley {{
            proxy_pass http://{behind};
            proxy_http_version 1.1;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection \"upgrade\";
        }}"
    );
    let nginx = Nginx::start(&folder, &settings);
    let world = |host: &str| format!("https://{host}:{}/worlds/w.tcw", nginx.1);
    let live = |host: &str| format!("wss://{host}:{}/valley?token=sesame", nginx.1);

    folder.write("trusted.pem", folder.read("studio.pem"));
    for command in ["dump {} --region 0,60,0 9,99,9", "info {} --json"] {
        assert_eq!(
            folder.ok(&command.replace("{}", &world("127.0.0.1"))),
            folder.ok(&command.replace("{}", "site/worlds/w.tcw"))
        );
    }
    // The first fetches, and sends back, far more than one TLS record holds.
    for verb in ["move 0,0,0 199,99,199 1,1,1", "path lane road 5,5 25,5"] {
        folder.ok(&format!("edit {} {verb}", live("127.0.0.1")));
        folder.ok(&format!("edit plain.tcw {verb}"));
    }
    let dump = |world: &str| folder.ok(&format!("dump {world} --region 0,0,0 30,99,9"));
    assert!(dump("live.tcw") == dump("plain.tcw") && dump("live.tcw").contains("road.straight"));
    assert_eq!(folder.info("live.tcw")["cells"], folder.info("plain.tcw")["cells"]);

    for (authority, host, words) in
        [("stranger.pem", "127.0.0.1", "UnknownIssuer"), ("studio.pem", "localhost", "not valid for name")]
    {
        folder.write("trusted.pem", folder.read(authority));
        for line in [format!("info {}", world(host)), format!("edit {} erase 0,0,0 0,0,0", live(host))] {
            let run = folder.run(&line, "");
            assert!(run.status == Some(1) && run.err.contains(words), "{line}: {}", run.err);
            assert!(!run.err.contains("attempts") && !run.err.contains("sesame"), "{}", run.err);
        }
    }
    let log = String::from_utf8(folder.read("access.log")).unwrap();
    assert!(log.contains("GET /valley") && !log.contains("sesame"), "{log}");
}
