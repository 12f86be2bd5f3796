#pragma once

#include <string_view>

/// The programs with which a capture takes its picture. They go into its scratch folder, and never into the game.
namespace ccgs::studio {

/// Godot 3 has no Movie Maker, so this runs as its main loop. Only its editor imports, so an asset may be out of date.
inline constexpr std::string_view kGodot3Loop = R"(extends SceneTree
func is_imported(folder):
	var list = Directory.new()
	var file = File.new()
	list.open(folder)
	list.list_dir_begin(true, true)
	var name = list.get_next()
	while name != "":
		var path = folder.plus_file(name)
		if list.current_is_dir() and not file.file_exists(path.plus_file(".gdignore")) and not is_imported(path):
			return false
		if file.file_exists(path + ".import"):
			var sum = "source_md5=\"%s\"" % file.get_md5(path)
			if file.open("res://.import/%s-%s.md5" % [name, path.md5_text()], File.READ) != OK or not sum in file.get_as_text():
				print("STALE: ", path, " has changed since Godot imported it. Open the project in the editor once")
				return false
		name = list.get_next()
	return true
func _initialize():
	if not is_imported("res://"):
		quit(1)
		return
	var scene = OS.get_environment("RECEIPT_SCENE")
	if change_scene(scene if scene else ProjectSettings.get_setting("application/run/main_scene")) != OK:
		quit(1)
		return
	for _frame in range(int(OS.get_environment("RECEIPT_FRAMES"))):
		yield(self, "idle_frame")
	yield(VisualServer, "frame_post_draw")
	var image = root.get_texture().get_data()
	image.convert(Image.FORMAT_RGB8)
	image.flip_y()
	image.save_png(OS.get_environment("RECEIPT_IMAGE"))
	quit()
)";

/// For Node. It serves the game on loopback, since a page that is opened as a file finds nothing at a path from the
/// root. It drives the browser through its pipe, since `--screenshot` draws few frames and resizes the page at the
/// last.
inline constexpr std::string_view kPageShot = R"js(const fs = require('fs'), path = require('path');
const [browser, profile, folder, page, size, seconds] = process.argv.slice(2);
const [width, height] = size.split('x').map(Number);
const types = {'.html': 'text/html', '.js': 'text/javascript', '.mjs': 'text/javascript', '.css': 'text/css',
  '.json': 'application/json', '.svg': 'image/svg+xml', '.wasm': 'application/wasm'};
const report = text => console.log('PAGE ERROR: ' + String(text).split('\n')[0]);
const server = require('http').createServer((request, reply) => {
  const name = require('querystring').unescape(request.url.split('?')[0]);
  if (/[\\/]\.|\0/.test(name)) return reply.writeHead(404).end();
  fs.readFile(path.join(folder, name), (error, bytes) => {
    if (error && name !== '/favicon.ico') report(name + ' is missing');
    if (!error) console.log('SERVED: ' + name.slice(1));
    reply.writeHead(error ? 404 : 200, {'content-type': types[path.extname(name)] || 'application/octet-stream'});
    reply.end(bytes);
  });
}).listen(0, '127.0.0.1', async () => {
  const flags = ['--headless', '--remote-debugging-pipe', '--user-data-dir=' + profile, '--no-first-run',
    '--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic',
    '--enable-unsafe-swiftshader', '--hide-scrollbars', '--mute-audio'];
  // Chromium does not start as root with its own sandbox.
  if (process.getuid?.() === 0) flags.push('--no-sandbox');
  const child = require('child_process').spawn(browser, flags, {stdio: ['ignore', 'ignore', 'inherit', 'pipe', 'pipe']});
  child.on('exit', () => process.exit(fs.existsSync(process.env.RECEIPT_IMAGE) ? 0 : 1));
  const waiting = {};
  let unread = '', calls = 0, sessionId;
  child.stdio[4].setEncoding('utf8').on('data', data => {
    const texts = (unread + data).split('\0');
    unread = texts.pop();
    for (const message of texts.map(text => JSON.parse(text))) {
      const thrown = message.params?.exceptionDetails;
      if (thrown) report(thrown.exception?.description || thrown.exception?.value || thrown.text);
      if (message.method === 'Page.javascriptDialogOpening') call('Page.handleJavaScriptDialog', {accept: true});
      waiting[message.id || message.method]?.(message.result);
    }
  });
  const call = (method, params) => new Promise(done => {
    waiting[++calls] = done;
    child.stdio[3].write(JSON.stringify({id: calls, method, params, sessionId}) + '\0');
  });
  const {targetId} = await call('Target.createTarget', {url: 'about:blank'});
  ({sessionId} = await call('Target.attachToTarget', {targetId, flatten: true}));
  await call('Emulation.setDeviceMetricsOverride', {width, height, deviceScaleFactor: 1, mobile: false});
  await call('Emulation.setFocusEmulationEnabled', {enabled: true});
  await Promise.all([call('Page.enable'), call('Runtime.enable')]);
  const loaded = new Promise(done => setTimeout(waiting['Page.loadEventFired'] = done, 30000));
  await call('Page.navigate', {url: `http://127.0.0.1:${server.address().port}/${page}`});
  await loaded;
  await new Promise(done => setTimeout(done, seconds * 1000));
  fs.writeFileSync(process.env.RECEIPT_IMAGE, (await call('Page.captureScreenshot')).data, 'base64');
  sessionId = undefined;
  call('Browser.close');
});
)js";

}  // namespace ccgs::studio
