"""Step 13's reference chat room, in two tabs."""

import subprocess
import unittest

from selenium.webdriver.support.wait import WebDriverWait

from browser import SITE, browser

CHAT = SITE.parent / "reference/chat/chat"


@unittest.skipUnless(CHAT.exists(), "a handout has no reference")
class Chat(unittest.TestCase):
    def until(self, condition):
        WebDriverWait(self.browser.driver, 30, 0.02).until(lambda _: condition())

    def state(self):
        return self.browser.find("#state").text

    def messages(self):
        return [line.text for line in self.browser.find_all("#log > *")]

    def open_tab(self, url, name):
        self.browser.driver.switch_to.new_window("tab")
        self.browser.driver.get(url)
        self.until(lambda: self.state().startswith("Connected"))
        self.browser.find("#who").send_keys(name)
        return self.browser.driver.current_window_handle

    def test_two_tabs_talk_and_a_message_stays_text(self):
        markup = "<img src=x onerror=alert(1)> &amp; café"
        with subprocess.Popen([CHAT, "0"], stdout=subprocess.PIPE, text=True) as server:
            try:
                with browser() as self.browser:
                    url = server.stdout.readline().split()[-1]
                    ada = self.open_tab(url, "Ada")
                    self.open_tab(url, "Bob")
                    self.browser.find("#text").send_keys(markup + "\n")
                    self.until(lambda: self.messages() == [f"Bob: {markup}"])
                    self.browser.driver.switch_to.window(ada)
                    self.browser.find("#text").send_keys("hello\n")
                    self.until(lambda: self.messages() == [f"Bob: {markup}", "Ada: hello"])
                    self.assertEqual(self.browser.driver.get_log("browser"), [])

                    server.kill()
                    self.until(lambda: self.state().startswith("Disconnected"))
                    text = self.browser.find("#text")
                    text.send_keys("anybody?\n")
                    self.until(lambda: text.get_property("value") == "anybody?")
            finally:
                server.kill()
