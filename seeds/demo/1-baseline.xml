<?xml version='1.0' encoding='UTF-8'?>
<!-- A sample for `byline demo`, not a capture: the listing that sets the baseline.
     Ids, versions, titles, authors and categories are arXiv's. The papers were announced on
     different days, and each abstract is replaced by a one-line summary. -->
<rss xmlns:arxiv="http://arxiv.org/schemas/atom" xmlns:dc="http://purl.org/dc/elements/1.1/" version="2.0">
  <channel>
    <title>cs updates on arXiv.org (sample)</title>
    <link>http://rss.arxiv.org/rss/cs</link>
    <description>A sample listing for the Byline demo, with summaries in place of abstracts.</description>
    <language>en-us</language>
    <lastBuildDate>Tue, 20 May 2025 04:00:00 +0000</lastBuildDate>
    <pubDate>Tue, 20 May 2025 00:00:00 -0400</pubDate>
    <item>
      <title>Extracting memorized pieces of (copyrighted) books from open-weight language models</title>
      <link>https://arxiv.org/abs/2505.12546</link>
      <description>arXiv:2505.12546v1 Announce Type: new
Abstract: Measures how much of a book can be drawn out of open-weight models, and finds that it varies widely by model and by book.</description>
      <guid isPermaLink="false">oai:arXiv.org:2505.12546v1</guid>
      <category>cs.CL</category>
      <category>cs.CY</category>
      <category>cs.LG</category>
      <pubDate>Tue, 20 May 2025 00:00:00 -0400</pubDate>
      <arxiv:announce_type>new</arxiv:announce_type>
      <dc:creator>A. Feder Cooper, Aaron Gokaslan, Amy B. Cyphert, Christopher De Sa, Mark A. Lemley, Daniel E. Ho, Percy Liang</dc:creator>
    </item>
    <item>
      <title>Machine Unlearning Doesn't Do What You Think: Lessons for Generative AI Policy, Research, and Practice</title>
      <link>https://arxiv.org/abs/2412.06966</link>
      <description>arXiv:2412.06966v1 Announce Type: new
Abstract: Argues that making a generative model forget cannot deliver much of what law and policy hope for from it.</description>
      <guid isPermaLink="false">oai:arXiv.org:2412.06966v1</guid>
      <category>cs.LG</category>
      <category>cs.AI</category>
      <category>cs.CY</category>
      <pubDate>Tue, 20 May 2025 00:00:00 -0400</pubDate>
      <arxiv:announce_type>new</arxiv:announce_type>
      <dc:creator>A. Feder Cooper, Christopher A. Choquette-Choo, Miranda Bogen, Matthew Jagielski, Katja Filippova, Ken Ziyu Liu, Alexandra Chouldechova, Jamie Hayes, Yangsibo Huang, Niloofar Mireshghallah, Ilia Shumailov, Eleni Triantafillou, Peter Kairouz, Nicole Mitchell, Percy Liang, Daniel E. Ho, Yejin Choi, Sanmi Koyejo, Fernando Delgado, James Grimmelmann, Vitaly Shmatikov, Christopher De Sa, Solon Barocas, Amy Cyphert, Mark Lemley, danah boyd, Jennifer Wortman Vaughan, Miles Brundage, David Bau, Seth Neel, Abigail Z. Jacobs, Andreas Terzis, Hanna Wallach, Nicolas Papernot, Katherine Lee</dc:creator>
    </item>
    <item>
      <title>s1: Simple test-time scaling</title>
      <link>https://arxiv.org/abs/2501.19393</link>
      <description>arXiv:2501.19393v2 Announce Type: replace
Abstract: Fine-tuning on a thousand chosen examples and making the model think for longer gives strong results in mathematics.</description>
      <guid isPermaLink="false">oai:arXiv.org:2501.19393v2</guid>
      <category>cs.CL</category>
      <category>cs.AI</category>
      <category>cs.LG</category>
      <pubDate>Tue, 20 May 2025 00:00:00 -0400</pubDate>
      <arxiv:announce_type>replace</arxiv:announce_type>
      <dc:creator>Niklas Muennighoff, Zitong Yang, Weijia Shi, Xiang Lisa Li, Li Fei-Fei, Hannaneh Hajishirzi, Luke Zettlemoyer, Percy Liang, Emmanuel Cand\`es, Tatsunori Hashimoto</dc:creator>
    </item>
  </channel>
</rss>
