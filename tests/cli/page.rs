//! The HTML report, in a real browser where there is one.

use serde_json::json;

use crate::formats::HOSTILE;
use crate::support::{Repo, Run, is_installed, may_do_without};

/// Frames the page, uses it by keyboard and by click, and writes down what it then shows.
const DRIVER: &str = r#"<iframe src="page.html"></iframe><pre></pre><script>
onload = async () => {
  const page = frames[0].document, part = (id) => page.getElementById(id), seen = [];
  const press = (key) => frames[0].dispatchEvent(new KeyboardEvent("keydown", { key }));
  const moved = (act) => new Promise((done) => { frames[0].addEventListener("hashchange", done); act(); });
  seen.push(`images=${page.images.length}`, `finding=${part("findings").textContent.includes("<img src=x>")}`);
  press("/");
  page.activeElement.value = "WOOD";
  page.activeElement.dispatchEvent(new Event("input"));
  await moved(() => press("Enter"));
  seen.push(`focus=${part("focus").firstChild.textContent}`);
  await moved(() => part("referrers").querySelector("a").click());
  seen.push(`moved=${part("focus").firstChild.textContent}`);
  [...part("map").children].find((tile) => tile.title.startsWith("art/")).click();
  seen.push(`tiles=${[...part("map").children].map((tile) => tile.title.trim())}`);
  document.querySelector("pre").textContent = seen.join(";");
};
</script>"#;

#[test]
fn the_page_works_and_names_stay_text() {
    let repo = Repo::new();
    repo.config(&json!({"roots": ["shop"], "assets": [{"id": "shop", "refs": ["art/wood", HOSTILE]}, {"id": "art/wood"}, {"id": "art/moss"}]}));
    repo.run("report -o page.html").exits(0);
    let page = repo.read("page.html");
    assert!(!page.contains("<img") && !page.contains("://"));
    let Some(browser) = ["chromium", "google-chrome"]
        .into_iter()
        .find(|browser| is_installed(browser))
    else {
        return may_do_without("chromium");
    };
    let mut command = repo.write("driver.html", DRIVER).command(browser);
    command.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    command.args([
        "--allow-file-access-from-files",
        "--user-data-dir=../profile",
        "--virtual-time-budget=5000",
        "--dump-dom",
        "driver.html",
    ]);
    // Chromium's sandbox does not start as root.
    command.args((repo.shell("id -u").text.trim() == "0").then_some("--no-sandbox"));
    Run::of(&mut command)
        .says("<pre>images=0;finding=true;focus=art/wood;moved=shop;tiles=moss 100% unreachable,wood</pre>");
}
