<?xml version='1.0' encoding='UTF-8'?>
<!-- A sample for `byline demo`, not a capture: a later listing, with new and revised papers.
     Ids, versions, titles, authors and categories are arXiv's. The papers were announced on
     different days, and each abstract is replaced by a one-line summary. -->
<rss xmlns:arxiv="http://arxiv.org/schemas/atom" xmlns:dc="http://purl.org/dc/elements/1.1/" version="2.0">
  <channel>
    <title>cs updates on arXiv.org (sample)</title>
    <link>http://rss.arxiv.org/rss/cs</link>
    <description>A sample listing for the Byline demo, with summaries in place of abstracts.</description>
    <language>en-us</language>
    <lastBuildDate>Tue, 04 Nov 2025 05:00:00 +0000</lastBuildDate>
    <pubDate>Tue, 04 Nov 2025 00:00:00 -0500</pubDate>
    <item>
      <title>Relative Scaling Laws for LLMs</title>
      <link>https://arxiv.org/abs/2510.24626</link>
      <description>arXiv:2510.24626v1 Announce Type: new
Abstract: Asks whether the gaps between a model's scores on different test sets close or widen as training compute grows.</description>
      <guid isPermaLink="false">oai:arXiv.org:2510.24626v1</guid>
      <category>cs.CL</category>
      <pubDate>Tue, 04 Nov 2025 00:00:00 -0500</pubDate>
      <arxiv:announce_type>new</arxiv:announce_type>
      <dc:creator>William Held, David Hall, Percy Liang, Diyi Yang</dc:creator>
    </item>
    <item>
      <title>Blackbox Model Provenance via Palimpsestic Membership Inference</title>
      <link>https://arxiv.org/abs/2510.19796</link>
      <description>arXiv:2510.19796v1 Announce Type: new
Abstract: A statistical test shows whether a black-box model descends from yours, using the order of your training data.</description>
      <guid isPermaLink="false">oai:arXiv.org:2510.19796v1</guid>
      <category>cs.LG</category>
      <category>cs.CL</category>
      <pubDate>Tue, 04 Nov 2025 00:00:00 -0500</pubDate>
      <arxiv:announce_type>new</arxiv:announce_type>
      <dc:creator>Rohith Kuditipudi, Jing Huang, Sally Zhu, Diyi Yang, Christopher Potts, Percy Liang</dc:creator>
    </item>
    <item>
      <title>FairGRPO: Fair Reinforcement Learning for Equitable Clinical Reasoning</title>
      <link>https://arxiv.org/abs/2510.19893</link>
      <description>arXiv:2510.19893v1 Announce Type: new
Abstract: Trains clinical reasoning models by reinforcement learning so that they serve demographic groups more evenly.</description>
      <guid isPermaLink="false">oai:arXiv.org:2510.19893v1</guid>
      <category>cs.LG</category>
      <pubDate>Tue, 04 Nov 2025 00:00:00 -0500</pubDate>
      <arxiv:announce_type>new</arxiv:announce_type>
      <dc:creator>Shiqi Dai, Wei Dai, Jiaee Cheong, Paul Pu Liang</dc:creator>
    </item>
    <item>
      <title>Accuracy estimation of neural networks by extreme value theory</title>
      <link>https://arxiv.org/abs/2511.00490</link>
      <description>arXiv:2511.00490v1 Announce Type: new
Abstract: Uses the statistics of extremes to estimate how large a neural network's worst errors are.</description>
      <guid isPermaLink="false">oai:arXiv.org:2511.00490v1</guid>
      <category>stat.ML</category>
      <category>cs.LG</category>
      <category>math.PR</category>
      <pubDate>Tue, 04 Nov 2025 00:00:00 -0500</pubDate>
      <arxiv:announce_type>new</arxiv:announce_type>
      <dc:creator>Gero Junike, Marco Oesting</dc:creator>
    </item>
    <item>
      <title>Machine Unlearning Doesn't Do What You Think: Lessons for Generative AI Policy and Research</title>
      <link>https://arxiv.org/abs/2412.06966</link>
      <description>arXiv:2412.06966v2 Announce Type: replace
Abstract: Argues that making a generative model forget cannot deliver much of what law and policy hope for from it.</description>
      <guid isPermaLink="false">oai:arXiv.org:2412.06966v2</guid>
      <category>cs.LG</category>
      <category>cs.AI</category>
      <category>cs.CY</category>
      <pubDate>Tue, 04 Nov 2025 00:00:00 -0500</pubDate>
      <arxiv:announce_type>replace</arxiv:announce_type>
      <dc:creator>A. Feder Cooper, Christopher A. Choquette-Choo, Miranda Bogen, Kevin Klyman, Matthew Jagielski, Katja Filippova, Ken Liu, Alexandra Chouldechova, Jamie Hayes, Yangsibo Huang, Eleni Triantafillou, Peter Kairouz, Nicole Elyse Mitchell, Niloofar Mireshghallah, Abigail Z. Jacobs, James Grimmelmann, Vitaly Shmatikov, Christopher De Sa, Ilia Shumailov, Andreas Terzis, Solon Barocas, Jennifer Wortman Vaughan, Danah Boyd, Yejin Choi, Sanmi Koyejo, Fernando Delgado, Percy Liang, Daniel E. Ho, Pamela Samuelson, Miles Brundage, David Bau, Seth Neel, Hanna Wallach, Amy B. Cyphert, Mark A. Lemley, Nicolas Papernot, Katherine Lee</dc:creator>
    </item>
    <item>
      <title>Extracting memorized pieces of (copyrighted) books from open-weight language models</title>
      <link>https://arxiv.org/abs/2505.12546</link>
      <description>arXiv:2505.12546v2 Announce Type: replace
Abstract: Measures how much of a book can be drawn out of open-weight models, and finds that it varies widely by model and by book.</description>
      <guid isPermaLink="false">oai:arXiv.org:2505.12546v2</guid>
      <category>cs.CL</category>
      <category>cs.CY</category>
      <category>cs.LG</category>
      <pubDate>Tue, 04 Nov 2025 00:00:00 -0500</pubDate>
      <arxiv:announce_type>replace</arxiv:announce_type>
      <dc:creator>A. Feder Cooper, Aaron Gokaslan, Ahmed Ahmed, Amy B. Cyphert, Christopher De Sa, Mark A. Lemley, Daniel E. Ho, Percy Liang</dc:creator>
    </item>
    <item>
      <title>s1: Simple test-time scaling</title>
      <link>https://arxiv.org/abs/2501.19393</link>
      <description>arXiv:2501.19393v3 Announce Type: replace
Abstract: Fine-tuning on a thousand chosen examples and making the model think for longer gives strong results in mathematics.</description>
      <guid isPermaLink="false">oai:arXiv.org:2501.19393v3</guid>
      <category>cs.CL</category>
      <category>cs.AI</category>
      <category>cs.LG</category>
      <pubDate>Tue, 04 Nov 2025 00:00:00 -0500</pubDate>
      <arxiv:announce_type>replace</arxiv:announce_type>
      <dc:creator>Niklas Muennighoff, Zitong Yang, Weijia Shi, Xiang Lisa Li, Li Fei-Fei, Hannaneh Hajishirzi, Luke Zettlemoyer, Percy Liang, Emmanuel Cand\`es, Tatsunori Hashimoto</dc:creator>
    </item>
  </channel>
</rss>
