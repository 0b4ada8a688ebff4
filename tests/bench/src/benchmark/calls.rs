//! Functray beside its peers, serving the same functions. Every answer is checked.

use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::report::{Report, Unit};
use super::samples::{Samples, interleave, timed};
use super::{Bench, functions, own_file};
use crate::client::Client;
use crate::functray::{Functray, Sources, output};
use crate::processes::{self, Process, Server};

const HTTP_CLIENTS: usize = 16;
const SAMPLES: usize = 1_000_000;
const DOUBLES: usize = 100_000;

pub fn warm_python(bench: &Bench, report: &mut Report) -> Result<()> {
    let (alone, shared) = (bench.functray()?, bench.functray()?);
    shared.save(&functions("python"))?;
    let _owner = shared.serve(&Sources::SAVED)?;
    let clients = [
        alone.stdio("basic", &functions("python"))?,
        Client::stdio(&mut shared.command(&["stdio"]))?,
        Client::stdio(&mut bench.peer("sdk_python"))?,
        Client::stdio(&mut bench.peer("fastmcp_python"))?,
    ];
    let [alone, shared, sdk, fastmcp] = &interleave(clients, 25, 200, add)?;
    let peers = [("SDK", sdk, Some(4.0)), ("FastMCP", fastmcp, None)];
    report.compare("Warm Python call", Unit::Seconds, alone, &peers);
    let peers = [("SDK", sdk, Some(3.0))];
    report.compare("Warm Python call, through the app", Unit::Seconds, shared, &peers);
    Ok(())
}

pub fn warm_octave(bench: &Bench, report: &mut Report) -> Result<()> {
    let functray = bench.functray()?;
    let clients = [functray.stdio("basic", &functions("octave"))?, oct2py(bench)?];
    let [ours, theirs] = &interleave(clients, 10, 50, add)?;
    report.compare("Warm Octave call", Unit::Seconds, ours, &[("oct2py", theirs, Some(20.0))]);
    Ok(())
}

pub fn start(bench: &Bench, report: &mut Report) -> Result<()> {
    type FirstWork = fn(&mut Client) -> Result<()>;
    let list: FirstWork = |client| {
        ensure!(client.count_tools()? > 0, "no tools are listed");
        Ok(())
    };
    let call: FirstWork = |client| add(client).map(drop);

    let functray = bench.functray()?;
    for (work, target, first_work) in
        [("Start to `tools/list`", 30.0, list), ("Start to first Python result", 10.0, call)]
    {
        let [ours, sdk, fastmcp] = &interleave(python_servers(bench, &functray), 7, 1, |server| {
            let start = Instant::now();
            let mut client = Client::stdio(server)?;
            first_work(&mut client)?;
            Ok(start.elapsed().as_secs_f64())
        })?;
        let peers = [("SDK", sdk, Some(target)), ("FastMCP", fastmcp, None)];
        report.compare(work, Unit::Seconds, ours, &peers);
    }
    Ok(())
}

pub fn memory(bench: &Bench, report: &mut Report) -> Result<()> {
    let functray = bench.functray()?;
    let [ours, sdk, fastmcp] = &interleave(python_servers(bench, &functray), 3, 1, |server| {
        let mut client = Client::stdio(server)?;
        (0..200).try_for_each(|_| add(&mut client).map(drop))?;
        let family = processes::family(client.pid().context("a stdio server has a process")?);
        Ok(family.iter().filter_map(Process::usage).map(|usage| usage.resident_bytes as f64).sum())
    })?;
    let peers = [("SDK", sdk, Some(2.5)), ("FastMCP", fastmcp, None)];
    report.compare("Memory, server and Python worker", Unit::Bytes, ours, &peers);
    Ok(())
}

pub fn http_throughput(bench: &Bench, report: &mut Report) -> Result<()> {
    let functray = bench.functray()?;
    let token = functray.create_token("bench", &["func:*"])?.text;
    let ours = functray.serve(&functions("python"))?;
    let theirs = Server::start(bench.peer("sdk_python").arg("http"))?;
    let connect = |server: &Server, token| -> Result<Vec<Client>> {
        (0..HTTP_CLIENTS).map(|_| Client::http(&format!("{}/mcp", server.url), token)).collect()
    };
    let crowds = [connect(&ours, &token)?, connect(&theirs, "unchecked")?];
    let [ours, theirs] = &interleave(crowds, 7, 1, |crowd| calls_per_second(crowd))?;
    let work = format!("Calls over HTTP, {HTTP_CLIENTS} clients");
    report.compare(&work, Unit::CallsPerSecond, ours, &[("SDK", theirs, Some(4.0))]);
    Ok(())
}

pub fn doubles_python(bench: &Bench, report: &mut Report) -> Result<()> {
    let functray = bench.functray()?;
    functray.save(&functions("python"))?;
    let token = functray.create_token("bench", &["func:*"])?.text;
    let owner = functray.serve(&Sources::SAVED)?;
    let peer = Server::start(bench.peer("sdk_python").arg("http"))?;
    let clients = [
        functray.stdio("basic", &functions("python"))?,
        Client::stdio(&mut functray.command(&["stdio"]))?,
        Client::http(&format!("{}/mcp", owner.url), &token)?,
        Client::stdio(&mut bench.peer("sdk_python"))?,
        Client::http(&format!("{}/mcp", peer.url), "unchecked")?,
    ];
    let [alone, shared, http, sdk, sdk_http] = &negate_doubles(&functray, clients)?;
    for (way, ours, theirs, target) in [
        ("", alone, sdk, Some(1.0)),
        (", through the app", shared, sdk, None),
        (", over HTTP", http, sdk_http, None),
    ] {
        let work = format!("100,000 doubles to Python and back{way}");
        report.compare(&work, Unit::Seconds, ours, &[("SDK", theirs, target)]);
    }
    Ok(())
}

pub fn doubles_octave(bench: &Bench, report: &mut Report) -> Result<()> {
    let functray = bench.functray()?;
    let clients = [functray.stdio("basic", &functions("octave"))?, oct2py(bench)?];
    let [ours, theirs] = &negate_doubles(&functray, clients)?;
    let work = "100,000 doubles to Octave and back";
    report.compare(work, Unit::Seconds, ours, &[("oct2py", theirs, Some(1.0))]);
    Ok(())
}

/// Makes a long signal, scales it and finds its peak, in three calls.
pub fn arrays(bench: &Bench, report: &mut Report) -> Result<()> {
    let functray = bench.functray()?;
    functray.save(&functions("arrays"))?;
    let token = functray.create_token("bench", &["func:*"])?.text;
    let owner = functray.serve(&Sources::SAVED)?;
    let peer = || Client::stdio(bench.peer("sdk_arrays").arg(own_file("functions/arrays")));
    let ours = || functray.stdio("basic", &functions("arrays"));
    let clients = [
        ours()?,
        Client::stdio(&mut functray.command(&["stdio"]))?,
        Client::http(&format!("{}/mcp", owner.url), &token)?,
        peer()?,
    ];
    let [alone, shared, http, sdk] = &interleave(clients, 7, 1, |it| Ok(three_steps(it)?.0))?;
    let work = "Three steps on a million samples";
    for (way, ours) in [("", alone), (", through the app", shared), (", over HTTP", http)] {
        report.compare(&format!("{work}{way}"), Unit::Seconds, ours, &[("SDK", sdk, Some(100.0))]);
    }
    let [ours, sdk] = &interleave([ours()?, peer()?], 1, 1, |it| Ok(three_steps(it)?.1))?;
    report.compare(
        "Their bytes through the agent",
        Unit::Bytes,
        ours,
        &[("SDK", sdk, Some(1000.0))],
    );
    Ok(())
}

/// Gives the seconds that the calls took, and the bytes of their arguments and results.
fn three_steps(client: &mut Client) -> Result<(f64, f64)> {
    let (mut seconds, mut bytes) = (0.0, 0.0);
    let mut step = |tool, arguments: Value| -> Result<Value> {
        let (elapsed, result) = client.call(tool, &arguments)?;
        seconds += elapsed.as_secs_f64();
        bytes += (arguments.to_string().len() + result.to_string().len()) as f64;
        passable(&result)
    };
    let samples = step("noise", json!({"count": SAMPLES}))?;
    let scaled = step("scale", json!({"samples": samples, "gain": 3}))?;
    let peak = step("peak", json!({"samples": scaled}))?;
    ensure!(peak.as_f64().is_some_and(|peak| (2.999..3.0).contains(&peak)), "the peak is {peak}");
    Ok((seconds, bytes))
}

/// A result's value, as the next call would be given it.
fn passable(result: &Value) -> Result<Value> {
    let text = result["content"][0]["text"].as_str().context("a result without text")?;
    let mut value: Value = serde_json::from_str(text)?;
    Ok(value.get_mut("result").map(Value::take).unwrap_or(value))
}

fn negate_doubles<const N: usize>(
    functray: &Functray,
    clients: [Client; N],
) -> Result<[Samples; N]> {
    output(functray.command(&["settings", "--data-folder"]).arg(functray.temporary_folder()))?;
    let mut random = fastrand::Rng::with_seed(1);
    let values: Vec<f64> = (0..DOUBLES).map(|_| random.f64() - 0.5).collect();
    let arguments = json!({"values": values});
    let negated = Vec::from_iter(values.iter().map(|value| -value));
    interleave(clients, 21, 1, |client| {
        let (seconds, returned) = timed(|| {
            let result = client.call("negate", &arguments)?.1;
            match result["structuredContent"]["handle"].as_str() {
                Some(handle) => functray.saved_doubles(client, handle, DOUBLES),
                None => Ok(serde_json::from_value(passable(&result)?)?),
            }
        })?;
        ensure!(returned == negated, "the numbers changed");
        Ok(seconds)
    })
}

/// Functray, the SDK and FastMCP.
fn python_servers(bench: &Bench, functray: &Functray) -> [Command; 3] {
    let ours = functray.engine_command(&["stdio"], &functions("python"));
    [ours, bench.peer("sdk_python"), bench.peer("fastmcp_python")]
}

fn oct2py(bench: &Bench) -> Result<Client> {
    Client::stdio(bench.peer("sdk_octave").arg(own_file("functions/octave")))
}

/// Times one call, with numbers that no earlier call had.
fn add(client: &mut Client) -> Result<f64> {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let a = f64::from(CALLS.fetch_add(1, Ordering::Relaxed));
    let (elapsed, result) = client.call("add", &json!({"a": a, "b": 0.5}))?;
    ensure!(result["structuredContent"]["result"] == a + 0.5, "{a} + 0.5 gave {result}");
    Ok(elapsed.as_secs_f64())
}

fn calls_per_second(crowd: &mut [Client]) -> Result<f64> {
    let start = Instant::now();
    let keep_calling = |client: &mut Client| -> Result<f64> {
        let mut calls = 0.0;
        while start.elapsed() < Duration::from_millis(700) {
            add(client)?;
            calls += 1.0;
        }
        Ok(calls)
    };
    let calls: Result<f64> = thread::scope(|scope| {
        let threads = crowd.iter_mut().map(|client| scope.spawn(|| keep_calling(client)));
        Vec::from_iter(threads).into_iter().map(|thread| thread.join().expect("no panic")).sum()
    });
    Ok(calls? / start.elapsed().as_secs_f64())
}
